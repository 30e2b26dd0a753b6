// A set of tokens, laid out as a mask.
#pragma once

#include <bit>
#include <cstddef>
#include <span>
#include <vector>

#include "maskwright/vocabulary.h"

namespace maskwright::fsm {

using TokenSet = std::vector<MaskWord>;

inline constexpr unsigned kWordBits = 32;

inline std::size_t words_for(std::size_t tokens) { return (tokens + kWordBits - 1) / kWordBits; }

inline MaskWord bit_of(TokenId token) {
  return MaskWord{1} << (static_cast<unsigned>(token) % kWordBits);
}
inline std::size_t word_of(TokenId token) { return static_cast<unsigned>(token) / kWordBits; }

inline void insert(std::span<MaskWord> set, TokenId token) { set[word_of(token)] |= bit_of(token); }
inline void take_out(std::span<MaskWord> set, TokenId token) {
  set[word_of(token)] &= ~bit_of(token);
}
inline bool contains(std::span<const MaskWord> set, TokenId token) {
  return (set[word_of(token)] & bit_of(token)) != 0;
}

/// Extends `list` over `next`, if that follows it in memory.
inline bool try_join(std::span<const TokenId>& list, std::span<const TokenId> next) {
  if (list.data() + list.size() != next.data()) return false;
  list = {list.data(), list.size() + next.size()};
  return true;
}

/// Calls visit(token) for the tokens of `word`, which is word number `index` of a set.
template <class Visit>
void for_each_token(MaskWord word, std::size_t index, Visit visit) {
  for (; word != 0; word &= word - 1)
    visit(static_cast<TokenId>(index * kWordBits + std::countr_zero(word)));
}

template <class Visit>
void for_each_token(std::span<const MaskWord> set, Visit visit) {
  for (std::size_t index = 0; index < set.size(); ++index) for_each_token(set[index], index, visit);
}

}  // namespace maskwright::fsm
