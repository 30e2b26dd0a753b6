// What the masks of patterns need to know of a vocabulary, worked out once.
#pragma once

#include <memory>
#include <vector>

#include "fsm/text/pattern_masks.h"
#include "fsm/text/text_tokens.h"
#include "fsm/vocabulary/token_texts.h"

namespace maskwright::fsm {

/// Safe on any thread.
class TextTables {
 public:
  /// Both must outlive this.
  TextTables(const TokenTexts& tokens, const TokenTrie& before_quote);

  const TokenTexts& tokens() const { return tokens_; }
  /// For each token that can close a quoted text, its bytes before the quote. The trie's values
  /// count those tokens from zero.
  const TokenTrie& before_quote() const { return before_quote_; }
  const TextTokens& spelled(grammar::Spelling spelling) const {
    return spelling == grammar::Spelling::kBare ? *bare_ : *quoted_;
  }

  /// The masks of one of Alphabet::shared(), which all constraints use together. Otherwise null.
  PatternMasks* shared_masks(const grammar::DfaPtr& dfa, grammar::Spelling spelling) const;

 private:
  const TokenTexts& tokens_;
  const TokenTrie& before_quote_;
  std::unique_ptr<const TextTokens> bare_;
  std::unique_ptr<const TextTokens> quoted_;
  MaskAllowance shared_allowance_;
  std::vector<std::unique_ptr<PatternMasks>> shared_masks_;
};

}  // namespace maskwright::fsm
