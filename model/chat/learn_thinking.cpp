// Learns the markers of thinking. A turn with a thought is `header opener THOUGHT closer gap
// ANSWER`, as in
//
//   <|im_start|>assistant\n  <think>\n  THOUGHT  \n</think>  \n\n  ANSWER
//
// The header is what the turn shares with the prompt and with a turn that has no thought. Many
// templates never render a thought, and then the markers are looked for in the template's source.
#include "model/chat/learn_thinking.h"

#include <algorithm>
#include <optional>

#include "model/chat/framing.h"
#include "model/chat/pieces.h"

namespace maskwright::model {
namespace {

using Habit = Thinking::Habit;

Turn answer() { return probe::said("assistant", probe::kAnswer); }

std::string prompt(const Prober& prober, std::optional<bool> thinks) {
  return prober.after_question({}, {.asks = true, .thinks = thinks});
}

/// What follows the prompt and precedes an answer that has no thought.
std::string before_plain_answer(const Prober& prober) {
  const std::string turn = prober.after_question({answer()}, {});
  const std::string_view start = before(turn, probe::kAnswer);
  return std::string(start.substr(common_start(prompt(prober, std::nullopt), start)));
}

std::string opener_in(std::string_view start, std::string_view closer, const Prober& prober) {
  const std::string earlier = prober.after_question({answer(), probe::said("user", "?")}, {});
  const std::size_t header =
      std::min(common_start(start, prompt(prober, true)), common_start(start, earlier));
  if (!trim(start.substr(header)).empty()) return std::string(start.substr(header));
  // Every turn has the opener, so it was taken for a part of the header. It is found as the closer
  // without its slash.
  const std::size_t at = start.rfind(replaced(std::string(closer), "/", ""));
  return has(closer, "/") && at != kNowhere ? std::string(start.substr(at)) : "";
}

/// `rest` lies between the closer and an answer, or a call.
std::string gap_in(std::string_view rest, const Thinking& thinking, const Prober& prober,
                   bool is_before_call) {
  // As in <|open|>think<|sep|> and <|close|>think<|sep|>.
  const std::string_view name = trim(after(thinking.opener, first_piece(trim(thinking.opener))));
  if (!name.empty() && rest.starts_with(name)) return std::string(name);
  const std::string plain = before_plain_answer(prober);
  if (!is_before_call && !has(plain, thinking.closer) && rest.ends_with(trim_left(plain)))
    return std::string(without_last(rest, trim_left(plain).size()));
  return std::string(without_last(rest, trim_left(rest).size()));
}

std::optional<Thinking> from_turn(const Prober& prober, bool calls) {
  const std::string turn = prober.with_thought(calls);
  const std::string_view between =
      before(after(turn, probe::kThought), calls ? probe::kFirstTool : probe::kAnswer);
  std::string_view closer = first_piece(trim_left(between));
  if (!is_marker(closer)) closer = calls ? "" : trim(before(trim_left(between), "\n"));
  if (closer.empty()) return std::nullopt;
  Thinking thinking{.opener = opener_in(before(turn, probe::kThought), closer, prober),
                    .before_closer = std::string(before(between, closer)),
                    .closer = std::string(closer),
                    .habit = Habit::kSometimes};
  if (calls && thinking.opener.empty()) return std::nullopt;
  thinking.gap = gap_in(after(between, closer), thinking, prober, calls);
  return thinking;
}

Thinking from_source(std::string_view source) {
  if (has(source, Thinking().closer)) return {.habit = Habit::kSometimes};
  for (const std::string_view piece : pieces_of(source)) {
    const bool is_about_thinking = has(piece, "think") || has(piece, "THINK");
    if (is_marker(piece) && piece[1] == '/' && is_about_thinking) {
      return {.opener = replaced(std::string(piece), "/", ""),
              .before_closer = "",
              .closer = std::string(piece),
              .gap = "",
              .habit = Habit::kSometimes};
    }
  }
  return {};
}

bool is_on_by_default(const Prober& prober) {
  const auto whole = [&](std::optional<bool> thinks) {
    return prober.render({probe::said("user", probe::kQuestion)}, {.asks = true, .thinks = thinks});
  };
  return whole(std::nullopt) == whole(true) && whole(true) != whole(false);
}

}  // namespace

Thinking learn_thinking(const Prober& prober, std::string_view source) {
  std::optional<Thinking> shown = from_turn(prober, false);
  if (!shown) shown = from_turn(prober, true);
  Thinking thinking = shown ? *shown : from_source(source);
  if (thinking.habit == Habit::kNever) return thinking;

  const std::string plain = before_plain_answer(prober);
  const std::string_view opener = trim(thinking.opener);
  thinking.is_written_when_empty = !opener.empty() && has(after(plain, opener), thinking.closer);
  // In Harmony the same marker opens both a thought and an answer. Its token does not show that the
  // model chose to think, so the model always does.
  if (opener.empty() || has(plain, thinking.closer) ||
      first_piece(trim(plain)) == first_piece(opener) || is_on_by_default(prober))
    thinking.habit = Habit::kAlways;
  return thinking;
}

}  // namespace maskwright::model
