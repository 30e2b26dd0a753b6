#include "model/chat_template.h"

#include <algorithm>
#include <array>
#include <utility>

#include "model/jinja/parser.h"
#include "model/jinja/renderer.h"

namespace maskwright::model {
namespace {

using jinja::Origin;
using jinja::Value;

constexpr std::string_view kPlainTemplate = R"(
{{- bos_token }}
{%- for message in messages %}
  {{- message.role | capitalize }}: {{ message.content ~ '\n\n' }}
{%- endfor %}
{{- 'Assistant:' if add_generation_prompt }})";

/// Templates build control tokens such as '<|' + role + '|>', so the standard roles count as
/// markup. Any other role is data, like the content.
Origin origin_of_role(std::string_view role) {
  constexpr std::array kRoles{"system", "developer", "user", "assistant", "tool"};
  const bool standard = std::find(kRoles.begin(), kRoles.end(), role) != kRoles.end();
  return standard ? Origin::kTemplate : Origin::kData;
}

Value to_value(std::span<const ChatMessage> messages) {
  const Value role("role", Origin::kTemplate);
  const Value content("content", Origin::kTemplate);
  jinja::List list;
  for (const ChatMessage& message : messages) {
    list.emplace_back(jinja::Dict{{role, Value(message.role, origin_of_role(message.role))},
                                  {content, Value(message.content, Origin::kData)}});
  }
  return Value(std::move(list));
}

/// Some templates open a think block whatever enable_thinking says.
void close_think_block(jinja::Text& prompt) {
  const jinja::Text trimmed = jinja::strip(prompt, jinja::Ends::kRight);
  if (trimmed.bytes().ends_with("<think>") &&
      trimmed.origin(trimmed.size() - 1) == Origin::kTemplate) {
    prompt.append("\n</think>\n\n", Origin::kTemplate);
  }
}

}  // namespace

ChatTemplate::ChatTemplate(std::string_view source, jinja::Variables constants)
    : program_(jinja::parse(source.empty() ? kPlainTemplate : source)),
      defaults_(std::move(constants)) {
  defaults_.insert({{"add_generation_prompt", Value(true)},
                    {"enable_thinking", Value(false)},
                    {"tools", Value(nullptr)},
                    {"documents", Value(nullptr)}});
}

jinja::Text ChatTemplate::render(std::span<const ChatMessage> messages,
                                 jinja::Variables variables) const {
  variables.emplace("messages", to_value(messages));
  variables.insert(defaults_.begin(), defaults_.end());
  const bool thinks = variables.at("enable_thinking").is_true();
  jinja::Text prompt = jinja::render(program_, std::move(variables));
  if (!thinks) close_think_block(prompt);
  return prompt;
}

}  // namespace maskwright::model
