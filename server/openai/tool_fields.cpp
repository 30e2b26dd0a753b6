#include "server/openai/tool_fields.h"

#include <algorithm>
#include <initializer_list>
#include <map>
#include <string>

#include "server/base/limits.h"
#include "server/service/custom_tools.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

/// A constraint in the wrong place must not be ignored.
void refuse(std::initializer_list<Field> misplaced, const std::string& hint) {
  for (const Field& field : misplaced) {
    if (field) {
      field.fail("is not expected: " + hint);
    }
  }
}

bool is_custom(const Field& tool) { return tool["type"].string_or("") == "custom"; }

/// The object that holds a tool's name.
Field definition_of(const Field& tool) {
  const std::string type = tool["type"].string_or("function");
  if (type != "function" && type != "custom") {
    tool["type"].fail(R"(must be "function" or "custom": other tools are not supported)",
                      ErrorCode::kUnsupported);
  }
  if (!tool[type]) {
    return tool;
  }
  refuse({tool[is_custom(tool) ? "format" : "parameters"]}, "it belongs inside " + type);
  return tool[type];
}

Tool read_name_and_description(const Field& definition) {
  Tool tool{definition["name"].string(), definition["description"].string_or("")};
  // The name is written into the call as it is, where it must not spell a control token.
  const auto is_unsafe = [](unsigned char c) {
    return c < ' ' || c == '"' || c == '\\' || c == '<' || c == '[';
  };
  if (tool.name.empty() || tool.name.size() > limits::kToolNameBytes ||
      std::ranges::any_of(tool.name, is_unsafe)) {
    definition["name"].fail("must be 1 to " + std::to_string(limits::kToolNameBytes) +
                            R"( bytes, without ", \, <, [ or control characters)");
  }
  return tool;
}

std::string read_parameters(const Field& function) {
  refuse({function["input_schema"], function["schema"]}, "a tool's schema is sent as parameters");
  const Field parameters = function["parameters"];
  if (!parameters) {
    return R"({"type":"object","properties":{},"additionalProperties":false})";
  }
  if (!parameters.is(Kind::kObject)) {
    parameters.fail("must be a JSON Schema for an object");
  }
  return parameters.json();
}

InputFormat read_input_format(const Field& custom) {
  using Syntax = InputFormat::Syntax;
  refuse({custom["parameters"], custom["input_schema"], custom["schema"], custom["grammar"],
          custom["syntax"], custom["definition"]},
         "a custom tool's input is text, which its format describes");
  const Field format = custom["format"];
  if (!format) {
    return {};
  }
  const std::string type = format["type"].string();
  if (type == "text") {
    refuse({format["grammar"], format["syntax"], format["definition"]},
           R"(it needs the type "grammar")");
    return {};
  }
  if (type != "grammar") {
    format["type"].fail(R"(must be "text" or "grammar")", ErrorCode::kUnsupported);
  }
  if (format["grammar"]) {
    refuse({format["syntax"], format["definition"]}, "it belongs inside grammar");
  }
  const Field rules = format["grammar"] ? format["grammar"] : format;
  const std::string syntax = rules["syntax"].string();
  if (syntax != "lark" && syntax != "regex") {
    rules["syntax"].fail(R"(must be "lark" or "regex")", ErrorCode::kUnsupported);
  }
  return {syntax == "lark" ? Syntax::kLark : Syntax::kRegex, rules["definition"].string()};
}

struct KnownTool {
  std::size_t index;
  bool is_custom;
};

using ToolIndex = std::map<std::string, KnownTool>;

std::size_t find_tool(const Field& reference, const ToolIndex& tools) {
  const Field name = definition_of(reference)["name"];
  const auto found = tools.find(name.string());
  if (found == tools.end()) {
    name.fail("names none of the tools");
  }
  if (found->second.is_custom != is_custom(reference)) {
    name.fail(found->second.is_custom ? "names a custom tool, not a function"
                                      : "names a function, not a custom tool");
  }
  return found->second.index;
}

void read_tool_choice(const Field& field, const ToolIndex& tools, ToolChoice& choice) {
  if (field.is(Kind::kObject) && field["type"].string() != "allowed_tools") {
    choice = {.callable = {find_tool(field, tools)}, .required = true, .parallel = false};
    return;
  }
  std::string mode;
  if (field.is(Kind::kObject)) {
    const Field allowed = field["allowed_tools"] ? field["allowed_tools"] : field;
    mode = allowed["mode"].string();
    choice.callable.clear();
    for (const Field& reference : allowed["tools"].items()) {
      choice.callable.push_back(find_tool(reference, tools));
    }
    std::ranges::sort(choice.callable);
    choice.callable.erase(std::ranges::unique(choice.callable).begin(), choice.callable.end());
  } else {
    mode = field.string();
  }
  if (mode != "none" && mode != "auto" && mode != "required") {
    field.fail(R"(must be "none", "auto" or "required", or name a tool)");
  }
  choice.required = mode == "required";
  if (choice.required && choice.callable.empty()) {
    field.fail("requires a call, but there are no tools");
  }
  if (mode == "none") {
    choice.callable.clear();
  }
}

}  // namespace

void read_tools(const Field& body, ChatRequest& request) {
  ToolIndex index;
  if (const Field tools = body["tools"]) {
    for (const Field& item : tools.items()) {
      if (index.size() == limits::kTools) {
        tools.fail("may hold at most " + std::to_string(limits::kTools), ErrorCode::kLimit);
      }
      const Field definition = definition_of(item);
      Tool& tool = request.conversation.tools.emplace_back(read_name_and_description(definition));
      tool.parameters = is_custom(item) ? kCustomParameters : read_parameters(definition);
      if (is_custom(item)) {
        request.custom_tools[index.size()] = read_input_format(definition);
      }
      request.tool_choice.callable.push_back(index.size());
      if (!index.emplace(tool.name, KnownTool{index.size(), is_custom(item)}).second) {
        definition["name"].fail("is also the name of an earlier tool");
      }
    }
  }
  request.tool_choice.parallel = body["parallel_tool_calls"].boolean_or(true);
  if (const Field choice = body["tool_choice"]) {
    read_tool_choice(choice, index, request.tool_choice);
  }
}

}  // namespace maskwright::server
