// What it costs to finish the text of a pattern: one token for each byte of the cheapest among its
// shortest endings. Shortest, so that the ending keeps to the maximum length.
#pragma once

#include <cstdint>
#include <vector>

#include "fsm/stepper/pattern_cursor.h"

namespace maskwright::fsm {

/// A number of tokens.
using Cost = std::int64_t;
/// More than any budget. Stored costs are capped at it, so their sums cannot overflow.
inline constexpr Cost kUnaffordable = Cost{1} << 36U;

/// The most bytes that can be missing from a character: all but one of a pair of \u escapes.
inline constexpr Cost kLongestUnfinished = 11;

class PatternCosts {
 public:
  /// Takes time and space like the rule's ShortestEndings.
  explicit PatternCosts(const grammar::PatternRule& rule);

  /// The text must be able to end.
  Cost from(DfaState state, std::uint32_t count) const {
    return bytes_[cell(state, rule_.owed(count))];
  }
  /// kUnaffordable if the text cannot end.
  Cost from(const PatternCursor& cursor) const;

  /// The same, for a text that no length bound concerns. It depends on the automaton alone.
  Cost unbounded_from(const PatternCursor& cursor) const;
  /// The most that either can be.
  Cost dearest_ending() const { return dearest_ending_ + kLongestUnfinished; }

  /// No ending costs more than this for each of its characters.
  Cost dearest_char() const { return dearest_char_; }

  std::size_t memory_bytes() const { return sizeof(*this) + bytes_.size() * sizeof(bytes_[0]); }

 private:
  std::size_t cell(DfaState state, std::uint32_t owed) const {
    return std::size_t{owed} * rule_.set.dfa->size() + state;
  }

  const grammar::PatternRule& rule_;
  std::vector<std::uint32_t> bytes_;
  Cost dearest_char_ = 1;
  Cost dearest_ending_ = 0;
};

}  // namespace maskwright::fsm
