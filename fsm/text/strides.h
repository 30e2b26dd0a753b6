// A stride is a long token that takes a pattern's text several characters on at once. Costs use
// them.
//
// A text that lacks 300 characters does not need 300 tokens. If the automaton treats all of
// [a-z ] alike, then " responsibilities" moves any state on by 17 characters, to a state that does
// not depend on which of them they are.
//
// So for each class of characters it finds the lengths of the tokens that hold nothing else, and
// keeps the longest and a few shorter ones to make up a remainder. That is one pruned walk of the
// token trie for each class, and up to kLongest steps of the automaton for each entry of its table.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fsm/vocabulary/token_trie.h"
#include "grammar/values/grammar.h"

namespace maskwright::fsm {

/// Some token has this many characters, and leads to that state.
struct Stride {
  std::uint32_t chars;
  grammar::DfaState next;

  auto operator<=>(const Stride&) const = default;
};

class Strides {
 public:
  static constexpr std::uint32_t kLongest = 32;

  /// No state has any.
  Strides() = default;
  Strides(const grammar::PatternRule& rule, const TokenTrie& trie);

  std::span<const Stride> from(grammar::DfaState state) const {
    if (starts_.empty()) return {};
    return {strides_.data() + starts_[state], strides_.data() + starts_[state + 1]};
  }

 private:
  std::vector<Stride> strides_;
  std::vector<std::uint32_t> starts_;  // By state, and one more.
};

}  // namespace maskwright::fsm
