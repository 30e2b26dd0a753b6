#include "server/tool_fields.h"

#include <algorithm>
#include <map>
#include <string>

#include "server/limits.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

/// The object that holds a function's name.
Field function_of(const Field& tool) {
  if (tool["type"].string_or("function") != "function") {
    tool["type"].fail(R"(must be "function": other tools are not supported)",
                      ErrorCode::kUnsupported);
  }
  if (tool["function"] && tool["parameters"]) {
    tool["parameters"].fail("is not expected: it belongs inside function");
  }
  return tool["function"] ? tool["function"] : tool;
}

Tool read_tool(const Field& function) {
  Tool tool{function["name"].string(), function["description"].string_or(""),
            R"({"type":"object","properties":{},"additionalProperties":false})"};
  // The name is written into the call as it is, where it must not spell a control token.
  const auto is_unsafe = [](unsigned char c) {
    return c < ' ' || c == '"' || c == '\\' || c == '<' || c == '[';
  };
  if (tool.name.empty() || tool.name.size() > limits::kToolNameBytes ||
      std::ranges::any_of(tool.name, is_unsafe)) {
    function["name"].fail("must be 1 to " + std::to_string(limits::kToolNameBytes) +
                          R"( bytes, without ", \, <, [ or control characters)");
  }
  for (const Field& misplaced : {function["input_schema"], function["schema"]}) {
    if (misplaced) {
      misplaced.fail("is not expected: a tool's schema is sent as parameters");
    }
  }
  if (const Field parameters = function["parameters"]) {
    if (!parameters.is(Kind::kObject)) {
      parameters.fail("must be a JSON Schema for an object");
    }
    tool.parameters = parameters.json();
  }
  return tool;
}

using ToolIndex = std::map<std::string, std::size_t>;

std::size_t find_tool(const Field& reference, const ToolIndex& tools) {
  const Field name = function_of(reference)["name"];
  const auto found = tools.find(name.string());
  if (found == tools.end()) {
    name.fail("names none of the tools");
  }
  return found->second;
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
    field.fail(R"(must be "none", "auto" or "required", or name a function)");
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
      const Field function = function_of(item);
      const Tool& tool = request.conversation.tools.emplace_back(read_tool(function));
      request.tool_choice.callable.push_back(index.size());
      if (!index.emplace(tool.name, index.size()).second) {
        function["name"].fail("is also the name of an earlier tool");
      }
    }
  }
  request.tool_choice.parallel = body["parallel_tool_calls"].boolean_or(true);
  if (const Field choice = body["tool_choice"]) {
    read_tool_choice(choice, index, request.tool_choice);
  }
}

}  // namespace maskwright::server
