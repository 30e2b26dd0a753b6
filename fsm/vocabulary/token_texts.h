// A vocabulary's tokens as bytes: which of them can be text, and the trie of those.
#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "fsm/vocabulary/token_set.h"
#include "fsm/vocabulary/token_trie.h"
#include "grammar/values/alphabet.h"

namespace maskwright::fsm {

struct TokenTexts {
  /// Longer tokens are never allowed, which bounds the depth of every walk.
  static constexpr std::size_t kLongestToken = 1024;

  /// Throws Error.
  TokenTexts(std::vector<std::string> token_texts, std::vector<TokenId> end_tokens);

  std::size_t size() const { return texts.size(); }
  std::size_t mask_words() const { return words_for(size()); }
  bool is_end(TokenId token) const { return std::ranges::find(ends, token) != ends.end(); }

  const std::vector<TokenId> ends;
  /// Empty for control tokens, end tokens and padding.
  const std::vector<std::string> texts;
  /// The bytes that are tokens by themselves. With them any text can be finished, byte by byte.
  const grammar::Alphabet alphabet;
  /// As `texts`, but also empty for the tokens that hold a byte outside the alphabet.
  const std::vector<std::string> usable;
  /// The usable tokens. Those of one length are in order.
  const std::vector<TokenId> longest_first;
  const TokenTrie trie;
};

}  // namespace maskwright::fsm
