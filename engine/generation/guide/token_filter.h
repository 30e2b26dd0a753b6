// Applies a request's bans and limits on single tokens to a mask. Any of them that would leave the
// mask empty is skipped for that step.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "engine/generation/guide/model_tokens.h"
#include "fsm/text/recipe.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

class TokenFilter {
 public:
  /// `tokens` must outlive this.
  TokenFilter(const ModelTokens& tokens, const GenerationRequest& request);

  bool is_stop_token(TokenId token) const { return std::ranges::count(stop_tokens_, token) > 0; }
  std::size_t min_tokens() const { return min_tokens_; }

  /// `written` is the number of tokens so far. The mask then refers to this filter's lists.
  void apply(fsm::Recipe& mask, std::size_t written, bool may_end) const;

  void keep_only(fsm::Recipe& mask, std::span<const TokenId> tokens) const;
  /// Whether the mask allows a token that is none of these.
  bool allows_another(const fsm::Recipe& mask, std::span<const TokenId> tokens) const;

 private:
  void hide(fsm::Recipe& mask, std::span<const TokenId> tokens) const;
  std::vector<MaskWord> expanded(const fsm::Recipe& mask) const;

  const Vocabulary* vocabulary_;
  std::vector<TokenId> stop_tokens_;
  std::vector<TokenId> banned_;
  std::vector<TokenId> allowed_;
  std::size_t min_tokens_;
  bool ignores_eos_;
};

}  // namespace maskwright::generation
