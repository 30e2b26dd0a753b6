#include "maskwright/matcher.h"

#include <algorithm>

#include "fsm/rejection.h"
#include "fsm/sequence.h"
#include "maskwright/error.h"

namespace maskwright {

Matcher::Matcher(std::unique_ptr<fsm::Sequence> sequence) : sequence_(std::move(sequence)) {}
Matcher::Matcher(Matcher&&) noexcept = default;
Matcher& Matcher::operator=(Matcher&&) noexcept = default;
Matcher::~Matcher() = default;

void Matcher::fill_mask(std::span<MaskWord> mask) {
  if (mask.size() != sequence_->token_texts().mask_words()) {
    throw Error(ErrorCode::kInvalid, "the mask has " + std::to_string(mask.size()) +
                                         " words, but this vocabulary needs " +
                                         std::to_string(sequence_->token_texts().mask_words()));
  }
  sequence_->fill_mask(mask);
}

bool Matcher::accept(TokenId token) { return sequence_->accept(token); }

void Matcher::rollback(std::size_t count) {
  if (count > sequence_->length()) {
    throw Error(ErrorCode::kInvalid, "cannot roll back " + std::to_string(count) +
                                         " tokens: only " + std::to_string(sequence_->length()) +
                                         " were accepted");
  }
  sequence_->rollback(count);
}

Matcher Matcher::fork() const { return Matcher(std::make_unique<fsm::Sequence>(*sequence_)); }

std::size_t Matcher::validate(std::span<const TokenId> tokens) {
  std::size_t accepted = 0;
  while (accepted < tokens.size() && accept(tokens[accepted])) ++accepted;
  rollback(accepted);
  return accepted;
}

std::size_t Matcher::fill_draft_masks(std::span<const TokenId> draft, std::span<MaskWord> masks) {
  const std::size_t words = sequence_->token_texts().mask_words();
  if (masks.size() != (draft.size() + 1) * words) {
    throw Error(ErrorCode::kInvalid, "a draft of " + std::to_string(draft.size()) +
                                         " tokens needs " + std::to_string(draft.size() + 1) +
                                         " masks of " + std::to_string(words) + " words");
  }
  std::size_t accepted = 0;
  for (;; ++accepted) {
    sequence_->fill_mask(masks.subspan(accepted * words, words));
    if (accepted == draft.size() || !accept(draft[accepted])) break;
  }
  std::ranges::fill(masks.subspan((accepted + 1) * words), ~MaskWord{0});
  rollback(accepted);
  return accepted;
}

std::optional<Rejection> Matcher::explain(TokenId token) {
  if (validate({&token, 1}) == 1) return std::nullopt;
  return fsm::explain_token(*sequence_, token);
}

std::string Matcher::forced_bytes() { return sequence_->forced_bytes(); }
std::vector<Span> Matcher::spans() const { return sequence_->spans(); }
bool Matcher::can_finish() const { return sequence_->can_finish(); }
bool Matcher::finished() const { return sequence_->is_finished(); }
bool Matcher::budget_binds() { return sequence_->budget_binds(); }

}  // namespace maskwright
