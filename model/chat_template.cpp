#include "model/chat_template.h"

#include <algorithm>
#include <array>
#include <utility>

#include "maskwright/error.h"
#include "model/jinja/from_json.h"
#include "model/jinja/parser.h"
#include "model/jinja/renderer.h"

namespace maskwright::model {
namespace {

using jinja::Dict;
using jinja::List;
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

Value markup(std::string_view text) { return {text, Origin::kTemplate}; }

Value as_data(std::string_view text) { return {text, Origin::kData}; }

/// Templates expect an object, but a call that was cut off has only text.
Value arguments_of(const ToolCall& call) try {
  return jinja::from_json(call.arguments.empty() ? "{}" : call.arguments);
} catch (const Error&) {
  return as_data(call.arguments);
}

Value to_value(const ToolCall& call) {
  const Dict function{{markup("name"), as_data(call.name)},
                      {markup("arguments"), arguments_of(call)}};
  return Value(Dict{{markup("id"), as_data(call.id)},
                    {markup("type"), markup("function")},
                    {markup("function"), Value(function)}});
}

Value to_value(const Tool& tool) {
  Dict function{{markup("name"), as_data(tool.name)}};
  if (!tool.description.empty()) {
    function.emplace_back(markup("description"), as_data(tool.description));
  }
  function.emplace_back(markup("parameters"), jinja::from_json(tool.parameters));
  return Value(Dict{{markup("type"), markup("function")}, {markup("function"), Value(function)}});
}

Value to_value(const ChatMessage& message);

template <class Item>
Value to_list(const std::vector<Item>& items) {
  List list;
  for (const Item& item : items) list.push_back(to_value(item));
  return Value(std::move(list));
}

Value to_value(const ChatMessage& message) {
  Dict fields{{markup("role"), Value(message.role, origin_of_role(message.role))},
              {markup("content"), as_data(message.content)}};
  if (!message.tool_calls.empty()) {
    fields.emplace_back(markup("tool_calls"), to_list(message.tool_calls));
  }
  if (!message.tool_call_id.empty()) {
    fields.emplace_back(markup("tool_call_id"), as_data(message.tool_call_id));
  }
  if (!message.reasoning.empty()) {
    fields.emplace_back(markup("reasoning_content"), as_data(message.reasoning));
  }
  return Value(std::move(fields));
}

void fold_system_message(std::vector<ChatMessage>& messages) {
  if (messages.size() < 2 || messages[0].role != "system" || messages[1].role != "user") return;
  messages[1].content.insert(0, messages[0].content + "\n\n");
  messages.erase(messages.begin());
}

/// A message that ends in such a tag decides nothing.
bool ends_with_markup(const jinja::Text& prompt, std::string_view tag) {
  const jinja::Text trimmed = jinja::strip(prompt, jinja::Ends::kRight);
  return trimmed.bytes().ends_with(tag) &&
         trimmed.is_markup(trimmed.size() - tag.size(), trimmed.size());
}

}  // namespace

ChatTemplate::ChatTemplate(std::string_view source, jinja::Variables constants)
    : program_(jinja::parse(source.empty() ? kPlainTemplate : source)),
      defaults_(std::move(constants)),
      tools_(tool_style_of(source)),
      knows_thinking_(source.find("</think>") != std::string_view::npos),
      has_thinking_switch_(source.find("enable_thinking") != std::string_view::npos) {
  defaults_.insert({{"add_generation_prompt", Value(true)},
                    {"tools", Value(nullptr)},
                    {"documents", Value(nullptr)}});
  lacks_system_role_ = !takes({{"system", "a"}, {"user", "b"}}) && takes({{"user", "b"}});
}

bool ChatTemplate::takes(std::vector<ChatMessage> messages) const try {
  render({std::move(messages)});
  return true;
} catch (const Error&) {
  return false;
}

RenderedPrompt ChatTemplate::render(const Conversation& conversation) const {
  std::vector<ChatMessage> messages =
      tools_.is_in_template ? conversation.messages : spell_out_tools(conversation, tools_);
  if (lacks_system_role_) fold_system_message(messages);
  jinja::Variables variables{{"messages", to_list(messages)}};
  if (tools_.is_in_template && !conversation.tools.empty()) {
    variables.emplace("tools", to_list(conversation.tools));
  }
  const Value given = jinja::from_json(conversation.variables);
  for (const auto& [name, value] : given.dict()) variables.emplace(name.text().bytes(), value);
  variables.insert(defaults_.begin(), defaults_.end());

  const Value* enable_thinking = jinja::find(given.dict(), markup("enable_thinking"));
  RenderedPrompt prompt{jinja::render(program_, std::move(variables))};
  prompt.reasoning = settle_thinking(enable_thinking ? *enable_thinking : Value(), prompt.text);
  return prompt;
}

/// The end of the prompt says whether the model is thinking. Where it says nothing, the model would
/// open a block itself if thinking is on, as it is by default in a template with the switch.
std::optional<Reasoning> ChatTemplate::settle_thinking(const Value& enable_thinking,
                                                       jinja::Text& prompt) const {
  const bool is_open = ends_with_markup(prompt, "<think>");
  if (enable_thinking.is_given() && !enable_thinking.is_true()) {
    // Some templates open a block whatever the switch says.
    if (is_open) prompt.append("\n</think>\n\n", Origin::kTemplate);
    return std::nullopt;
  }
  const bool will_open = knows_thinking_ && (enable_thinking.is_given() || has_thinking_switch_) &&
                         !ends_with_markup(prompt, "</think>");
  if (!is_open && !will_open) return std::nullopt;
  return Reasoning{.begin = is_open ? "" : "<think>\n", .end = "</think>", .gap = "\n\n"};
}

}  // namespace maskwright::model
