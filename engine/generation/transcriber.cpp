#include "engine/generation/transcriber.h"

namespace maskwright::generation {

Output Transcriber::take(TokenId token, Guide& guide, bool is_last) {
  Output piece{.tokens = 1, .reasoning_tokens = guide.is_thinking() ? 1U : 0U};
  Written written;
  std::optional<FinishReason> reason = guide.accept(token, written);
  if (!reason && is_last && guide.may_be_cut_off()) {
    reason = FinishReason::kLength;
  }
  if (reason) {
    guide.flush(written);
  }
  const std::optional<std::string> stop = write(written, guide, piece);
  if (stop) {
    reason = FinishReason::kStopString;
  }
  // No stop string reaches across a section.
  piece.text = reason || !written.sections.empty() ? stops_.take_all() : stops_.take_settled();
  if (reason) {
    piece.finish = Finish{*reason, token, stop.value_or("")};
  }
  // The stop string or token is kept only after free text. It would break a constrained answer.
  if (includes_stop_ && guide.is_free()) {
    piece.text += reason == FinishReason::kStopToken ? answer_.push(vocabulary_->bytes(token))
                                                     : stop.value_or("");
  }
  return piece;
}

std::optional<std::string> Transcriber::write(const Written& written, const Guide& guide,
                                              Output& piece) {
  piece.reasoning = reasoning_.push(written.reasoning);
  for (const SectionText& section : written.sections) {
    piece.sections.push_back({section.number, section.kind, section_.push(section.text)});
  }
  return stops_.push(answer_.push(written.answer),
                     [&](std::size_t length) { return guide.may_end_after(length); });
}

}  // namespace maskwright::generation
