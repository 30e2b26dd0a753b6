#include "model/chat_template.h"

#include <utility>

#include "model/chat/fitting.h"
#include "model/chat/framing.h"
#include "model/chat/learn_format.h"
#include "model/chat/pieces.h"
#include "model/jinja/from_json.h"

namespace maskwright::model {
namespace {

using Habit = Thinking::Habit;

constexpr std::string_view kPlainTemplate = R"(
{{- bos_token }}
{%- for message in messages %}
  {{- message.role | capitalize }}: {{ message.content ~ '\n\n' }}
{%- endfor %}
{{- 'Assistant:' if add_generation_prompt }})";

/// Only the template's own marker counts, and not one that a message ends with.
bool ends_with_markup(const jinja::Text& prompt, std::string_view marker) {
  const std::string_view text = trim_right(prompt.bytes());
  marker = trim(marker);
  return !marker.empty() && text.ends_with(marker) &&
         prompt.is_markup(text.size() - marker.size(), text.size());
}

}  // namespace

ChatTemplate::ChatTemplate(std::string_view source, jinja::Variables constants,
                           std::span<const std::string> end_names)
    : program_(source.empty() ? kPlainTemplate : source, std::move(constants)) {
  LearntFormat learnt = learn_format(program_, source, end_names);
  dialect_ = std::move(learnt.dialect);
  format_ = std::move(learnt.reply);
}

void ChatTemplate::use_format(ReplyFormat format) {
  format.calls.ids = dialect_.ids;
  format.thinking.is_written_when_empty =
      format_.thinking.is_written_when_empty && format.thinking.closer == format_.thinking.closer;
  format_ = std::move(format);
}

/// Calls that the template does not write are a part of an answer.
ToolFraming ChatTemplate::tool_framing() const {
  ToolFraming framing = format_.calls;
  const std::string& marker = format_.before_answer;
  if (!dialect_.writes_calls && !marker.empty()) {
    const std::string start = call_start(framing);
    set_start(framing, marker + framing.trigger, marker + framing.opening,
              start.substr(0, start.find(ToolFraming::kName)));
    framing.optional_prefix.clear();
  }
  return framing;
}

RenderedPrompt ChatTemplate::render(const Conversation& conversation) const {
  jinja::Variables given;
  const jinja::Value variables = jinja::from_json(conversation.variables);
  for (const auto& [name, value] : variables.dict()) given.emplace(name.text().bytes(), value);
  Fitted fitted = fit(conversation, program_, dialect_, format_.calls, given);

  RenderedPrompt prompt;
  prompt.text = program_.render(fitted.dialogue, dialect_, given);
  prompt.left_out = std::move(fitted.left_out);
  prompt.after_answer = format_.after_answer;
  if (!ends_with_markup(prompt.text, format_.before_answer)) {
    prompt.reasoning = settle_thinking(given["enable_thinking"], prompt.text);
    prompt.before_answer = format_.before_answer;
  }
  return prompt;
}

/// The end of the prompt says whether the model is thinking. Where it says nothing, the request
/// does, or else the model's habit.
std::optional<Reasoning> ChatTemplate::settle_thinking(const jinja::Value& enable_thinking,
                                                       jinja::Text& prompt) const {
  const Thinking& thinking = format_.thinking;
  if (ends_with_markup(prompt, thinking.closer) ||
      ends_with_markup(prompt, thinking.closer + thinking.gap))
    return std::nullopt;
  const bool is_open = thinking.opener.empty() || ends_with_markup(prompt, thinking.opener);
  const std::string opener = is_open ? "" : thinking.opener;
  if (enable_thinking.is_given() && !enable_thinking.is_true()) {
    // Some templates have no switch, or open a block whatever it says.
    if (is_open || thinking.is_written_when_empty) {
      prompt.append(opener + thinking.before_closer + thinking.closer + thinking.gap,
                    jinja::Origin::kTemplate);
    }
    return std::nullopt;
  }
  if (!is_open && thinking.habit == Habit::kNever) return std::nullopt;
  const bool is_optional =
      !is_open && !enable_thinking.is_given() && thinking.habit == Habit::kSometimes;
  return Reasoning{.begin = is_optional ? std::string(trim_left(opener)) : opener,
                   .end = thinking.closer,
                   .gap = thinking.gap,
                   .is_optional = is_optional};
}

}  // namespace maskwright::model
