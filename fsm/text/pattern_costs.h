// What it costs to finish the text of a pattern, from each state and for each number of characters
// that the minimum length still asks for.
//
// A character costs a token for each of its bytes. The cost is that of the cheapest among the
// shortest endings, because a shortest ending is sure to keep to the maximum length. Where many
// characters are needed, a long token may supply several (strides.h): under minLength 300 the empty
// text costs about 10.
//
// Invariant: each entry is the cost of a first move plus the entry that it leads to, so some token
// always lowers the cost.
#pragma once

#include <cstdint>
#include <vector>

#include "fsm/text/pattern_cursor.h"
#include "fsm/text/strides.h"
#include "fsm/vocabulary/cost.h"

namespace maskwright::fsm {

/// The most bytes that can be missing from a character: all but one of a pair of \u escapes.
inline constexpr Cost kLongestUnfinished = 11;

class PatternCosts {
 public:
  /// Takes time and space like the rule's ShortestEndings. Without a `trie`, every byte is a token.
  PatternCosts(const grammar::PatternRule& rule, const TokenTrie* trie);

  /// The text must be able to end.
  Cost from(DfaState state, std::uint32_t count) const {
    return tokens_[cell(state, rule_.owed(count))];
  }
  /// kUnaffordable if the text cannot end.
  Cost from(const PatternCursor& cursor) const;

  /// The same, for a text that no length bound concerns. It depends only on the automaton, and on
  /// has_strides().
  Cost unbounded_from(const PatternCursor& cursor) const;
  bool has_strides() const { return has_strides_; }
  /// The most that any of these can be.
  Cost costliest_ending() const { return most_.back() + kLongestUnfinished; }

  /// An upper bound for every state after `count` characters or more.
  Cost most_after(std::uint32_t count) const { return most_[rule_.owed(count)]; }
  /// The fewest characters that a text must have for every state to cost at most `slack`, and for
  /// some state to. kUnbounded if no number is enough.
  std::uint32_t surely_within(Cost slack) const { return first_count_within(most_, slack); }
  std::uint32_t possibly_within(Cost slack) const { return first_count_within(least_, slack); }

  /// No ending costs more than this for each of its characters.
  Cost costliest_char() const { return costliest_char_; }

  std::size_t memory_bytes() const {
    return sizeof(*this) + (tokens_.size() + most_.size() + least_.size()) * sizeof(tokens_[0]);
  }

 private:
  using Table = std::vector<std::uint32_t>;

  std::size_t cell(DfaState state, std::uint32_t owed) const {
    return std::size_t{owed} * rule_.set.dfa->size() + state;
  }
  std::uint32_t by_a_character(DfaState state, std::uint32_t owed, const Table& class_bytes) const;
  std::uint32_t by_a_stride(DfaState state, std::uint32_t owed, const Strides& strides) const;
  std::uint32_t first_count_within(const Table& bounds, Cost slack) const;

  const grammar::PatternRule& rule_;
  bool has_strides_;
  Table tokens_;
  // Bounds over all states, by the characters still owed. Neither falls as that number rises.
  Table most_;
  Table least_;
  Cost costliest_char_ = 1;
};

}  // namespace maskwright::fsm
