#include "model/chat/learn_format.h"

#include "model/chat/families.h"
#include "model/chat/learn_calls.h"
#include "model/chat/learn_thinking.h"
#include "model/chat/pieces.h"

namespace maskwright::model {
namespace {

void learn_answer(const TurnReader& reader, ReplyFormat& format) {
  const std::vector answer{probe::said("assistant", probe::kAnswer)};
  const std::string own = reader.own_text(answer, false, probe::kAnswer);
  if (!has(own, probe::kAnswer)) return;
  format.after_answer = trim(reader.before_turn_end(after(own, probe::kAnswer), false));
  if (!is_marker(first_piece(format.after_answer))) format.after_answer.clear();

  // The text before the answer counts as its marker only if the prompt is a start of the rendered
  // turn, or differs from it only by the markers of thinking.
  const std::string prompt = reader.prober().after_question({}, {.asks = true});
  const std::string_view unshared = trim(std::string_view(prompt).substr(
      common_start(prompt, reader.prober().after_question(answer, {}))));
  if (unshared.empty() || has(unshared, trim(format.thinking.opener)) ||
      has(unshared, format.thinking.closer))
    format.before_answer = trim_left(reader.after_end_token(before(own, probe::kAnswer)));
}

}  // namespace

LearntFormat learn_format(const TemplateProgram& program, std::string_view source,
                          std::span<const std::string> end_names) {
  const Prober prober(program, source);
  Dialect dialect = prober.dialect();
  ReplyFormat format{.thinking = learn_thinking(prober, source)};
  const TurnReader reader(prober, format.thinking, end_names);
  // If the markers of thinking hold an end token, a thought is a whole message, and no answer can
  // follow it. That is treated as no thinking.
  const std::string markers = format.thinking.opener + format.thinking.closer + format.thinking.gap;
  if (reader.before_end_token(markers) != markers) format.thinking = {};
  learn_answer(reader, format);

  std::optional<ToolFraming> calls;
  if (dialect.writes_calls) calls = learn_calls(reader, !format.before_answer.empty());
  if (dialect.writes_calls && !calls) {
    // The template's calls fit no format that can be enforced. So the model is told of the generic
    // format, and earlier calls are shown in that one too.
    dialect.lists_tools = dialect.writes_calls = false;
    source = "";
  }
  format.calls = calls ? *calls : framing_by_hints(source, dialect.lists_tools);
  add_family_habits(format.calls, source);
  dialect.ids = format.calls.ids;
  return {dialect, format};
}

}  // namespace maskwright::model
