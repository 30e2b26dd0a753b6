// Everything that depends on the vocabulary alone. It is most of the work of making masks, and it
// is done once.
#pragma once

#include <memory>
#include <string>
#include <vector>

#include "fsm/json/json_tokens.h"
#include "fsm/text/pattern_masks.h"
#include "fsm/text/text_tokens.h"
#include "fsm/vocabulary/token_trie.h"
#include "grammar/values/alphabet.h"

namespace maskwright::fsm {

class TokenTables {
 public:
  /// Longer tokens are never allowed, which bounds the depth of every walk.
  static constexpr std::size_t kLongestToken = 1024;

  /// Throws Error.
  TokenTables(std::vector<std::string> token_texts, std::vector<TokenId> end_tokens);

  std::size_t size() const { return texts.size(); }
  std::size_t mask_words() const { return words_for(size()); }
  bool is_end(TokenId token) const { return std::ranges::find(ends, token) != ends.end(); }

  const TextTokens& text(grammar::Spelling spelling) const {
    return spelling == grammar::Spelling::kBare ? bare_text_ : quoted_text_;
  }

  /// The masks of one of alphabet.shared(), which all constraints use together. Otherwise null.
  PatternMasks* shared_masks(const grammar::DfaPtr& dfa, grammar::Spelling spelling) const;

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
  const JsonTokens json;

 private:
  TextTokens bare_text_;
  TextTokens quoted_text_;
  MaskAllowance shared_allowance_;
  std::vector<std::unique_ptr<PatternMasks>> shared_masks_;
};

}  // namespace maskwright::fsm
