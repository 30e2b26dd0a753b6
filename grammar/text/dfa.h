// A deterministic automaton over code points. Patterns, formats and number ranges all become one.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

#include "grammar/base/work_meter.h"
#include "grammar/text/ascii_set.h"
#include "grammar/text/char_classes.h"

namespace maskwright::grammar {

using DfaState = std::uint32_t;
inline constexpr DfaState kDead = ~0U;

/// An automaton under construction: one row of `next` for each state. State 0 is the start.
struct DfaDraft {
  CharClasses classes;
  std::vector<DfaState> next;
  std::vector<bool> accepting;

  /// Appends a state whose transitions are all kDead, and returns its row.
  std::span<DfaState> add_state(bool is_accepting, WorkMeter& work);
};

/// Immutable, and trim: every state can reach an accepting one, so a live prefix can be finished.
class Dfa {
 public:
  static constexpr DfaState kStart = 0;

  explicit Dfa(DfaDraft draft);

  const CharClasses& classes() const { return classes_; }
  std::uint32_t size() const { return static_cast<std::uint32_t>(shortest_.size()); }
  /// An automaton that accepts nothing has no states, not even the start.
  bool is_empty() const { return shortest_.empty(); }

  /// The next state for each class.
  std::span<const DfaState> row(DfaState state) const {
    return {next_.data() + std::size_t{state} * classes_.size(), classes_.size()};
  }
  DfaState next(DfaState state, char32_t c) const { return row(state)[classes_.of(c)]; }
  /// The ASCII characters that do not kill the state.
  const AsciiSet& ascii_read(DfaState state) const { return ascii_read_[state]; }
  bool is_accepting(DfaState state) const { return shortest_[state] == 0; }
  bool accepts(std::u32string_view text) const;

  /// The fewest characters from `state` to the end.
  std::uint32_t shortest(DfaState state) const { return shortest_[state]; }
  /// The most characters from `state` to the end, or kUnbounded.
  std::uint32_t longest(DfaState state) const { return longest_[state]; }

  std::size_t memory_bytes() const;

 private:
  CharClasses classes_;
  std::vector<DfaState> next_;
  std::vector<std::uint32_t> shortest_;
  std::vector<std::uint32_t> longest_;
  std::vector<AsciiSet> ascii_read_;
};

using DfaPtr = std::shared_ptr<const Dfa>;

inline DfaPtr make_dfa(DfaDraft draft) { return std::make_shared<const Dfa>(std::move(draft)); }

/// Accepts every string. Always the same object, so that it can be recognised by its address.
const DfaPtr& any_text();
/// Accepts the strings of JSON's whitespace. Always the same object too.
const DfaPtr& blank_text();
/// Accepts the strings made of `chars`.
DfaPtr strings_over(const CharSet& chars, WorkMeter& work);
/// Accepts exactly `texts`, which are UTF-8.
DfaPtr one_of(std::span<const std::string_view> texts, WorkMeter& work);

DfaPtr intersection(const DfaPtr& a, const DfaPtr& b, WorkMeter& work);
/// Accepts what `a` accepts and `b` does not.
DfaPtr difference(const DfaPtr& a, const DfaPtr& b, WorkMeter& work);
/// The same language with the fewest states. Quadratic at worst, so keep it for fixed automata.
DfaPtr minimized(const Dfa& dfa, WorkMeter& work);

}  // namespace maskwright::grammar
