// A set of strings: a regular language with bounds on length. The bounds stay outside the
// automaton, so that a maxLength of a million costs no more than one of five.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/text/dfa.h"
#include "grammar/text/spelling.h"

namespace maskwright::grammar {

/// Bounds on a number of characters, items or properties. Both ends are included.
struct CountRange {
  std::uint32_t min = 0;
  std::uint32_t max = kUnbounded;

  bool is_empty() const { return min > max; }
  bool contains(std::size_t count) const { return min <= count && count <= max; }
  CountRange operator&(CountRange other) const {
    return {std::max(min, other.min), std::min(max, other.max)};
  }
  /// The counts outside the range: none, one or two ranges.
  std::vector<CountRange> complement() const;

  auto operator<=>(const CountRange&) const = default;
};

struct TextSet {
  DfaPtr dfa = any_text();
  CountRange length;

  /// `text` is UTF-8.
  bool contains(std::string_view text) const;
  bool is_empty(WorkMeter& work) const;
  bool is_infinite() const;
  /// The number of strings, counted no further than `cap`.
  std::uint32_t count(std::uint32_t cap, WorkMeter& work) const;

  /// The shortest strings, as UTF-8. Among those of one length, it starts with the ones that are
  /// short in `spelling`.
  std::vector<std::string> list(std::size_t most, Spelling spelling, WorkMeter& work) const;

  auto operator<=>(const TextSet&) const = default;
};

TextSet intersection(const TextSet& a, const TextSet& b, WorkMeter& work);

/// The strings of `a` that are not in `b`, as disjoint sets of which none is empty.
std::vector<TextSet> difference(const TextSet& a, const TextSet& b, WorkMeter& work);

/// How soon a string of a TextSet can end. Under a minimum length, that depends on how many
/// characters are still missing. It can be more than those, since `(ab)+` has no string of three
/// characters.
class ShortestEndings {
 public:
  /// Takes time and space for one automaton's table per character of the minimum length.
  ShortestEndings(const TextSet& set, WorkMeter& work);

  /// The fewest characters from `state` to the end, given that at least `owed` must still come.
  /// kUnbounded if there is no such ending.
  std::uint32_t operator()(DfaState state, std::uint32_t owed) const {
    return lengths_[std::size_t{owed} * states_ + state];
  }
  std::size_t cells() const { return lengths_.size(); }

 private:
  std::size_t states_;
  std::vector<std::uint32_t> lengths_;
};

}  // namespace maskwright::grammar
