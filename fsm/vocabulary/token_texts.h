// A vocabulary's tokens as bytes: which of them can be text, and the trie of those.
#pragma once

#include <algorithm>
#include <map>
#include <string>
#include <vector>

#include "fsm/vocabulary/control_names.h"
#include "fsm/vocabulary/token_set.h"
#include "fsm/vocabulary/token_trie.h"
#include "grammar/values/alphabet.h"

namespace maskwright::fsm {

struct TokenTexts {
  /// Longer tokens are never allowed, which bounds the depth of every walk.
  static constexpr std::size_t kLongestToken = 1024;
  /// No UTF-8 holds this byte or a higher one, and no usable token does. So those bytes are free to
  /// stand for symbols that are not text.
  static constexpr unsigned kFirstReservedByte = 0xF8;

  /// The arguments are those of Vocabulary's constructor. Throws Error.
  TokenTexts(std::vector<std::string> token_texts, std::vector<TokenId> end_tokens,
             const std::map<TokenId, std::string>& control_names = {});

  std::size_t size() const { return texts.size(); }
  std::size_t mask_words() const { return words_for(size()); }
  bool is_end(TokenId token) const { return std::ranges::find(ends, token) != ends.end(); }
  /// A token's text, or else its name.
  std::string_view spelling(TokenId token) const {
    return texts[token].empty() ? controls.name(token) : texts[token];
  }

  const std::vector<TokenId> ends;
  const ControlNames controls;
  /// Empty for control tokens, end tokens and padding.
  const std::vector<std::string> texts;
  /// The bytes that are tokens by themselves, but for the reserved ones. With them any text can be
  /// finished, byte by byte.
  const grammar::Alphabet alphabet;
  /// As `texts`, but also empty for the tokens that hold a byte outside the alphabet.
  const std::vector<std::string> usable;
  /// The usable tokens. Those of one length are in order.
  const std::vector<TokenId> longest_first;
  const TokenTrie trie;
};

}  // namespace maskwright::fsm
