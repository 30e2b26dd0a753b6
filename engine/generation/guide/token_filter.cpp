#include "engine/generation/guide/token_filter.h"

#include <algorithm>

#include "grammar/base/interner.h"

namespace maskwright::generation {

TokenFilter::TokenFilter(const ModelTokens& tokens, const GenerationRequest& request)
    : vocabulary_(&tokens.vocabulary()),
      stop_tokens_(request.stop_token_ids),
      banned_(request.banned_tokens),
      allowed_(request.allowed_tokens),
      min_tokens_(std::max(request.min_tokens, request.min_tokens + request.prefilled)),
      ignores_eos_(request.ignore_eos) {
  std::erase_if(stop_tokens_,
                [&](TokenId token) { return !fsm::contains(tokens.unconstrained(), token); });
  grammar::sort_unique(banned_);
  grammar::sort_unique(allowed_);
}

void TokenFilter::apply(fsm::Recipe& mask, std::size_t written, bool may_end) const {
  mask.begin_term();
  if (may_end) mask.allow(stop_tokens_);
  if (ignores_eos_ || written < min_tokens_) hide(mask, vocabulary_->eos_token_ids());
  // hide() keeps a stop token if nothing else is legal. If the output may not end, it is then text.
  if (!may_end || written < min_tokens_) hide(mask, stop_tokens_);
  hide(mask, banned_);
  keep_only(mask, allowed_);
}

void TokenFilter::hide(fsm::Recipe& mask, std::span<const TokenId> tokens) const {
  if (!tokens.empty() && allows_another(mask, tokens)) mask.forbid(tokens);
}

void TokenFilter::keep_only(fsm::Recipe& mask, std::span<const TokenId> tokens) const {
  if (tokens.empty()) return;
  const std::vector<MaskWord> legal = expanded(mask);
  const auto is_legal = [&](TokenId token) { return fsm::contains(legal, token); };
  if (std::ranges::none_of(tokens, is_legal)) return;
  mask.clear();
  for (const TokenId token : tokens) {
    if (is_legal(token)) mask.add(token);
  }
}

bool TokenFilter::allows_another(const fsm::Recipe& mask, std::span<const TokenId> tokens) const {
  std::vector<MaskWord> words = expanded(mask);
  for (const TokenId token : tokens) fsm::take_out(words, token);
  return std::ranges::any_of(words, [](MaskWord word) { return word != 0; });
}

std::vector<MaskWord> TokenFilter::expanded(const fsm::Recipe& mask) const {
  std::vector<MaskWord> words(vocabulary_->mask_words());
  mask.expand(words);
  return words;
}

}  // namespace maskwright::generation
