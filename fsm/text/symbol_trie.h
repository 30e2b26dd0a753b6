// A trie of tokens in which each node sums up the tokens at and beneath it. A walk can then allow
// or skip a whole subtree without entering it.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fsm/text/symbols.h"
#include "fsm/vocabulary/token_trie.h"

namespace maskwright::fsm {

/// What one or more tokens hold after their first character.
struct LaterText {
  SymbolSet symbols = 0;
  LetterSet letters = 0;
  /// The least range that has all those characters that are beyond ASCII.
  grammar::CharRange wide{grammar::kLastCodePoint, 0};
  /// The most characters that one of the tokens starts, the first included.
  std::uint16_t longest = 0;

  void add(const LaterText& more);
};

class SymbolTrie {
 public:
  using Node = TokenTrie::Node;

  /// `trie` must outlive this.
  SymbolTrie(const TokenTrie& trie, std::span<const LaterText> by_token);

  const TokenTrie& trie() const { return trie_; }
  SymbolSet later_symbols(const Node& node) const { return symbols_[trie_.index_of(node)]; }
  LetterSet later_letters(const Node& node) const { return letters_[trie_.index_of(node)]; }
  grammar::CharRange later_wide(const Node& node) const { return wide_[trie_.index_of(node)]; }
  std::uint32_t longest(const Node& node) const { return longest_[trie_.index_of(node)]; }

 private:
  const TokenTrie& trie_;
  // Apart, since most walks read only the first.
  std::vector<SymbolSet> symbols_;
  std::vector<LetterSet> letters_;
  std::vector<grammar::CharRange> wide_;
  std::vector<std::uint16_t> longest_;
};

}  // namespace maskwright::fsm
