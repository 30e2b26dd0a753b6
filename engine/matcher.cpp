#include "maskwright/matcher.h"

#include "fsm/sequence.h"
#include "maskwright/error.h"

namespace maskwright {

Matcher::Matcher(std::unique_ptr<fsm::Sequence> sequence) : sequence_(std::move(sequence)) {}
Matcher::Matcher(Matcher&&) noexcept = default;
Matcher& Matcher::operator=(Matcher&&) noexcept = default;
Matcher::~Matcher() = default;

void Matcher::fill_mask(std::span<MaskWord> mask) {
  if (mask.size() != sequence_->tables().mask_words()) {
    throw Error(ErrorCode::kInvalid, "the mask has " + std::to_string(mask.size()) +
                                         " words, but this vocabulary needs " +
                                         std::to_string(sequence_->tables().mask_words()));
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

std::string Matcher::forced_bytes() { return sequence_->forced_bytes(); }
bool Matcher::can_finish() const { return sequence_->can_finish(); }
bool Matcher::finished() const { return sequence_->is_finished(); }
bool Matcher::budget_binds() { return sequence_->is_held_back(); }

}  // namespace maskwright
