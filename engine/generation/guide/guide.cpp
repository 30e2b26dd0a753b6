#include "engine/generation/guide/guide.h"

#include <algorithm>
#include <iterator>
#include <utility>

#include "fsm/vocabulary/token_set.h"

namespace maskwright::generation {
namespace {

bool is_empty(std::span<const MaskWord> mask) {
  return std::ranges::all_of(mask, [](MaskWord word) { return word == 0; });
}

}  // namespace

Guide::Guide(std::unique_ptr<const Plot> plot, const GenerationRequest& request, std::size_t budget)
    : plot_(std::move(plot)),
      tokens_(plot_->tokens),
      phase_(first_phase(*plot_, budget)),
      budget_(budget),
      stop_tokens_(request.stop_token_ids),
      banned_(request.banned_tokens),
      allowed_(request.allowed_tokens),
      min_tokens_(request.min_tokens),
      ignores_eos_(request.ignore_eos) {
  std::erase_if(stop_tokens_,
                [&](TokenId token) { return !fsm::contains(tokens_->unconstrained(), token); });
  for (std::vector<TokenId>* tokens : {&banned_, &allowed_}) {
    std::ranges::sort(*tokens);
    tokens->erase(std::ranges::unique(*tokens).begin(), tokens->end());
  }
}

std::size_t Guide::left() const {
  return is_budget_imposed_ || is_thinking() ? budget_ - written_ : kUnlimited;
}

void Guide::impose_budget() {
  is_budget_imposed_ = true;
  has_mask_ = false;
}

void Guide::restart() {
  phase_ = first_phase(*plot_, budget_);
  written_ = document_end_ = 0;
  has_section_ = has_mask_ = false;
  is_revised_ = true;
  dictated_.clear();
}

void Guide::dictate(std::string bytes) {
  dictated_ = std::move(bytes);
  has_mask_ = false;
}

std::optional<Document> Guide::document() {
  std::optional<Document> document = phase_->document();
  if (!document || document->sequence->length() == 0) return std::nullopt;
  document->first_token = document_end_ - document->sequence->length();
  return document;
}

const kernels::Recipe& Guide::mask() {
  if (!has_mask_) update_mask();
  has_mask_ = true;
  return offer_.base;
}

void Guide::update_mask() {
  offer_ = {};
  phase_->offer(left(), offer_);
  if (offer_.budget_binds && is_thinking()) {
    was_thinking_cut_ = true;
  } else if (offer_.budget_binds && is_limited(left())) {
    was_answer_masked_ = true;
  }
  kernels::Recipe& mask = offer_.base;
  mask.deny(offer_.denied);
  mask.allow(offer_.allowed);

  const std::span<const TokenId> ends = tokens_->vocabulary().eos_token_ids();
  if (phase_->may_end()) {
    mask.allow(ends);
    mask.allow(stop_tokens_);
    if (is_revised_ && (has_section_ || is_free())) keep_only(ends);
    if (ignores_eos_ || written_ < min_tokens_) hide(ends);
    if (written_ < min_tokens_) hide(stop_tokens_);
  } else {
    mask.deny(ends);
    hide(stop_tokens_);  // If they stay, they count as text.
  }
  hide(banned_);
  keep_only(allowed_);
  keep_only(dictated_tokens());
}

std::vector<TokenId> Guide::dictated_tokens() const {
  if (dictated_.empty()) return {};
  std::vector<TokenId> tokens = tokens_->starts_of(symbols_of_bytes(dictated_));
  std::ranges::copy(tokens_->starting_with(dictated_), std::back_inserter(tokens));
  return tokens;
}

void Guide::hide(std::span<const TokenId> tokens) {
  if (!tokens.empty() && !is_empty(expand_without(tokens))) offer_.base.deny(tokens);
}

void Guide::keep_only(std::span<const TokenId> tokens) {
  if (tokens.empty()) return;
  const std::vector<MaskWord> legal = expand_without({});
  const auto is_legal = [&](TokenId token) { return fsm::contains(legal, token); };
  if (std::ranges::none_of(tokens, is_legal)) return;
  offer_.base.clear();
  for (const TokenId token : tokens) {
    if (is_legal(token)) offer_.base.add(token);
  }
}

std::vector<MaskWord> Guide::expand_without(std::span<const TokenId> tokens) const {
  std::vector<MaskWord> words(tokens_->vocabulary().mask_words());
  offer_.base.expand(words);
  for (const TokenId token : tokens) fsm::take_out(words, token);
  return words;
}

std::optional<TokenId> Guide::forced_end() {
  if (is_free() || !phase_->may_end()) return std::nullopt;
  const kernels::Recipe& allowed = mask();
  const std::span<const TokenId> ends = tokens_->vocabulary().eos_token_ids();
  if (!is_empty(expand_without(ends))) return std::nullopt;
  return *std::ranges::find_if(ends, [&](TokenId token) { return allowed.allows(token); });
}

std::optional<FinishReason> Guide::accept(TokenId token, Written& written) {
  has_mask_ = false;
  if (phase_->may_end()) {
    if (tokens_->is_end(token)) return FinishReason::kEndToken;
    if (std::ranges::count(stop_tokens_, token) > 0) return FinishReason::kStopToken;
  }
  if (std::unique_ptr<Phase> next = phase_->accept(token, left(), written))
    phase_ = std::move(next);
  ++written_;
  if (written.is_in_document) document_end_ = written_;
  has_section_ = has_section_ || written.section;
  const std::string_view bytes = tokens_->vocabulary().bytes(token);
  dictated_.erase(0, dictated_.starts_with(bytes) ? bytes.size() : dictated_.size());
  return std::nullopt;
}

bool Guide::may_end_after(std::size_t length) const {
  return written_ > min_tokens_ && phase_->may_end_after(length);
}

}  // namespace maskwright::generation
