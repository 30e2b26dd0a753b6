#include "engine/generation/guide.h"

#include <algorithm>
#include <string>
#include <string_view>

#include "engine/matcher_access.h"
#include "fsm/vocabulary/token_set.h"

namespace maskwright::generation {
namespace {

bool contains(std::span<const TokenId> tokens, TokenId token) {
  return std::ranges::find(tokens, token) != tokens.end();
}

}  // namespace

ModelTokens::ModelTokens(const Model& model)
    : vocabulary(model.vocabulary()), unconstrained(vocabulary.mask_words()) {
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary.size()); ++token) {
    if (!model.spelling(token).empty()) {
      fsm::insert(unconstrained, token);
    }
    if (const std::string_view bytes = vocabulary.bytes(token); bytes.size() == 1) {
      of_byte.at(static_cast<unsigned char>(bytes.front())) = token;
    }
  }
}

Guide::Guide(const ModelTokens& tokens, const GenerationRequest& request, std::size_t budget)
    : tokens_(&tokens), stop_tokens_(request.stop_token_ids) {
  std::erase_if(stop_tokens_,
                [&](TokenId token) { return !fsm::contains(tokens.unconstrained, token); });
  if (!request.constraint) {
    mask_.add({&tokens.unconstrained});
    return;
  }
  const bool closes = request.on_limit == OnLimit::kClose;
  matcher_ = request.constraint->matcher(closes ? std::optional(budget) : std::nullopt);
  if (!request.stop.empty()) {
    unbudgeted_ = request.constraint->matcher();
  }
}

void Guide::update_mask() {
  if (!matcher_) {
    return;
  }
  mask_ = engine::MatcherAccess::recipe(*matcher_);
  budget_steered_ = budget_steered_ || matcher_->budget_binds();
  if (matcher_->can_finish()) {
    mask_.allow(stop_tokens_);
  } else if (!stop_tokens_.empty()) {
    hide_stop_tokens();
  }
}

/// Where the constraint has no other way forward it wins, and the stop tokens count as text.
void Guide::hide_stop_tokens() {
  std::vector<MaskWord> others(tokens_->vocabulary.mask_words());
  mask_.expand(others);
  for (const TokenId token : stop_tokens_) {
    fsm::take_out(others, token);
  }
  if (std::ranges::any_of(others, [](MaskWord word) { return word != 0; })) {
    mask_.deny(stop_tokens_);
  }
}

std::optional<FinishReason> Guide::accept(TokenId token) {
  if (!matcher_ || matcher_->can_finish()) {
    if (contains(tokens_->vocabulary.eos_token_ids(), token)) {
      return FinishReason::kEndToken;
    }
    if (contains(stop_tokens_, token)) {
      return FinishReason::kStopToken;
    }
  }
  if ((matcher_ && !matcher_->accept(token)) || (unbudgeted_ && !unbudgeted_->accept(token))) {
    throw Error(ErrorCode::kInvalid, "the constraint refused token " + std::to_string(token) +
                                         ", which its mask allowed");
  }
  accepted_.push_back(token);
  accepted_bytes_ += tokens_->vocabulary.bytes(token).size();
  return std::nullopt;
}

bool Guide::may_end_after(std::size_t length) const {
  if (!unbudgeted_) {
    return true;
  }
  std::size_t kept_tokens = accepted_.size();
  std::size_t kept_bytes = accepted_bytes_;
  std::string_view split_token;
  while (kept_bytes > length) {
    split_token = tokens_->vocabulary.bytes(accepted_[--kept_tokens]);
    kept_bytes -= split_token.size();
  }
  Matcher probe = unbudgeted_->fork();
  probe.rollback(accepted_.size() - kept_tokens);
  for (const char byte : split_token.substr(0, length - kept_bytes)) {
    const std::optional<TokenId> token = tokens_->of_byte.at(static_cast<unsigned char>(byte));
    if (!token || !probe.accept(*token)) {
      return false;
    }
  }
  return probe.can_finish();
}

}  // namespace maskwright::generation
