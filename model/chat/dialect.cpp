#include "model/chat/dialect.h"

#include <algorithm>
#include <array>
#include <utility>

#include "maskwright/error.h"
#include "model/jinja/builtins.h"
#include "model/jinja/from_json.h"
#include "model/jinja/parser.h"
#include "model/jinja/print.h"
#include "model/jinja/renderer.h"

namespace maskwright::model {
namespace {

using jinja::Dict;
using jinja::List;
using jinja::Origin;
using jinja::Value;

/// Templates build control tokens such as '<|' + role + '|>', so the standard roles count as
/// markup. Any other role is data, like the content.
Origin origin_of_role(std::string_view role) {
  constexpr std::array kRoles{"system", "developer", "user", "assistant", "tool"};
  const bool standard = std::find(kRoles.begin(), kRoles.end(), role) != kRoles.end();
  return standard ? Origin::kTemplate : Origin::kData;
}

Value markup(std::string_view text) { return {text, Origin::kTemplate}; }

Value as_data(std::string_view text) { return {text, Origin::kData}; }

/// Most templates expect an object, but a call that was cut off has only text.
Value arguments_of(const ToolCall& call, const Dialect& dialect) try {
  const std::string_view text = call.arguments.empty() ? std::string_view("{}") : call.arguments;
  return dialect.has_text_arguments ? as_data(text) : jinja::from_json(text);
} catch (const Error&) {
  return as_data(call.arguments);
}

Value to_value(const ToolCall& call, const Dialect& dialect) {
  const Dict function{{markup("name"), as_data(call.name)},
                      {markup("arguments"), arguments_of(call, dialect)}};
  return Value(Dict{{markup("id"), as_data(call.id)},
                    {markup("type"), markup("function")},
                    {markup("function"), Value(function)}});
}

Value to_value(const Tool& tool, const Dialect& dialect) {
  Dict function{{markup("name"), as_data(tool.name)}};
  if (!tool.description.empty()) {
    function.emplace_back(markup("description"), as_data(tool.description));
  }
  function.emplace_back(markup("parameters"), jinja::from_json(tool.parameters));
  if (dialect.has_flat_tools) return Value(std::move(function));
  return Value(Dict{{markup("type"), markup("function")}, {markup("function"), Value(function)}});
}

Value to_value(const Turn& turn, const Dialect& dialect);

template <class Item>
Value to_list(const std::vector<Item>& items, const Dialect& dialect) {
  List list;
  for (const Item& item : items) list.push_back(to_value(item, dialect));
  return Value(std::move(list));
}

Value content_of(const Turn& turn, const Dialect& dialect) {
  if (dialect.has_null_content && turn.content.empty() && !turn.calls.empty())
    return Value(nullptr);
  const bool holds_reasoning = dialect.reasoning_key.empty() && !turn.reasoning.empty();
  if (!dialect.has_content_parts && !holds_reasoning) return Value(turn.content);
  const auto part = [](std::string_view type, const Value& text) {
    return Value(Dict{{markup("type"), markup(type)}, {markup(type), text}});
  };
  List parts;
  if (holds_reasoning) parts.push_back(part("thinking", as_data(turn.reasoning)));
  parts.push_back(part("text", Value(turn.content)));
  return Value(std::move(parts));
}

Value to_value(const Turn& turn, const Dialect& dialect) {
  Dict fields{{markup("role"), Value(turn.role, origin_of_role(turn.role))},
              {markup("content"), content_of(turn, dialect)}};
  if (!turn.calls.empty()) fields.emplace_back(markup("tool_calls"), to_list(turn.calls, dialect));
  const auto add = [&](std::string_view key, const std::string& text) {
    if (!key.empty() && !text.empty()) fields.emplace_back(markup(key), as_data(text));
  };
  add("tool_call_id", turn.call_id);
  add("name", turn.call_name);
  add(dialect.reasoning_key, turn.reasoning);
  return Value(std::move(fields));
}

Value today() {
  jinja::Namespaces unused;
  return jinja::global_function("strftime_now").function().call({{markup("%b %d %Y")}}, unused);
}

}  // namespace

TemplateProgram::TemplateProgram(std::string_view source, jinja::Variables constants)
    : program_(jinja::parse(source)), defaults_(std::move(constants)) {
  defaults_.insert({{"add_generation_prompt", Value(true)},
                    {"tools", Value(nullptr)},
                    {"documents", Value(nullptr)}});
}

jinja::Text TemplateProgram::render(const Dialogue& dialogue, const Dialect& dialect,
                                    const jinja::Variables& given) const {
  jinja::Variables variables{{"messages", to_list(dialogue.turns, dialect)}};
  const Value tools = to_list(dialogue.tools, dialect);
  if (!dialogue.tools.empty()) variables.emplace("tools", tools);
  variables.insert(given.begin(), given.end());
  if (dialect.has_empty_tools) variables.emplace("tools", tools);
  if (dialect.has_functions) {
    variables.emplace("functions", jinja::to_json(tools, {.indent = "  ", .item_separator = ","}));
    variables.emplace("datetime", today());
  }
  variables.insert(defaults_.begin(), defaults_.end());
  return jinja::render(program_, std::move(variables));
}

}  // namespace maskwright::model
