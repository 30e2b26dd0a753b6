#include "server/openai/tool_fields.h"

#include <algorithm>
#include <string>

#include "server/base/limits.h"
#include "server/protocol/tool_list.h"
#include "server/service/custom_tools.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

std::string type_of(const Field& tool) { return tool["type"].string_or("function"); }

bool is_custom(const Field& tool) { return type_of(tool) == "custom"; }

bool is_hosted(const Field& tool) { return type_of(tool) != "function" && !is_custom(tool); }

/// The object that holds a tool's name.
Field definition_of(const Field& tool) {
  const Field nested = tool[type_of(tool)];
  return nested ? nested : tool;
}

InputFormat read_input_format(const Field& custom) {
  using Syntax = InputFormat::Syntax;
  refuse_misplaced({custom["parameters"], custom["input_schema"], custom["schema"],
                    custom["grammar"], custom["syntax"], custom["definition"]},
                   "a custom tool's input is text, which its format describes");
  const Field format = custom["format"];
  if (!format) {
    return {};
  }
  const std::string type = format["type"].string();
  if (type == "text") {
    refuse_misplaced({format["grammar"], format["syntax"], format["definition"]},
                     R"(it needs the type "grammar")");
    return {};
  }
  if (type != "grammar") {
    format["type"].fail(R"(must be "text" or "grammar")", ErrorCode::kUnsupported);
  }
  if (format["grammar"]) {
    refuse_misplaced({format["syntax"], format["definition"]}, "it belongs inside grammar");
  }
  const Field rules = format["grammar"] ? format["grammar"] : format;
  const std::string syntax = rules["syntax"].string();
  if (syntax != "lark" && syntax != "regex") {
    rules["syntax"].fail(R"(must be "lark" or "regex")", ErrorCode::kUnsupported);
  }
  return {syntax == "lark" ? Syntax::kLark : Syntax::kRegex, rules["definition"].string()};
}

ToolInput read_input(const Field& tool) {
  const Field definition = definition_of(tool);
  if (tool[type_of(tool)]) {
    refuse_misplaced({tool[is_custom(tool) ? "format" : "parameters"]},
                     "it belongs inside " + type_of(tool));
  }
  if (is_custom(tool)) {
    return {kCustomParameters, read_input_format(definition)};
  }
  refuse_misplaced({definition["input_schema"], definition["schema"]},
                   "a tool's schema is sent as parameters");
  return read_parameters(definition["parameters"]);
}

void add_tool(const Field& tool, const std::string& name_space, ToolList& list) {
  if (is_hosted(tool)) {
    list.leave_out_hosted(tool);
  } else {
    list.add(tool, definition_of(tool), [&] { return read_input(tool); }, name_space);
  }
}

/// Templates know no groups of tools, so the first of them carries the group's description.
void add_namespace(const Field& group, ToolList& list, std::vector<Tool>& tools) {
  const std::size_t first = tools.size();
  const std::string name = group["name"].string();
  if (name.size() > limits::kToolNameBytes) {
    group["name"].fail("may have at most " + std::to_string(limits::kToolNameBytes) + " bytes");
  }
  for (const Field& tool : group["tools"].items()) {
    add_tool(tool, name, list);
  }
  const std::string description = group["description"].string_or("");
  if (first < tools.size() && !description.empty()) {
    std::string& own = tools[first].description;
    own += (own.empty() ? "" : "\n") + ("About the " + name + " tools: " + description);
  }
}

std::size_t find_tool(const Field& reference, const ToolList& list, const ChatRequest& request) {
  if (is_hosted(reference)) {
    reference["type"].fail(R"(must be "function" or "custom": this server has no other tools)",
                           ErrorCode::kUnsupported);
  }
  const Field definition = definition_of(reference);
  const std::size_t index = list.find(definition["name"], definition["namespace"].string_or(""));
  if (request.custom_tools.contains(index) != is_custom(reference)) {
    definition["name"].fail(is_custom(reference) ? "names a function, not a custom tool"
                                                 : "names a custom tool, not a function");
  }
  return index;
}

void read_tool_choice(const Field& field, ToolList& list, ChatRequest& request) {
  if (field.is(Kind::kObject) && field["type"].string() != "allowed_tools") {
    list.require(find_tool(field, list, request));
    return;
  }
  ToolChoice& choice = request.tool_choice;
  std::string mode;
  if (field.is(Kind::kObject)) {
    const Field allowed = field["allowed_tools"] ? field["allowed_tools"] : field;
    mode = allowed["mode"].string();
    choice.callable.clear();
    for (const Field& reference : allowed["tools"].items()) {
      if (!is_hosted(reference)) choice.callable.push_back(find_tool(reference, list, request));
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
    field.fail("requires a call, but there are no tools that this server can offer");
  }
  if (mode == "none") {
    choice.callable.clear();
  }
}

}  // namespace

void read_tools(const Field& body, ChatRequest& request, std::span<const Field> more) {
  std::vector<Field> tools = body["tools"].items_if_any();
  tools.insert(tools.end(), more.begin(), more.end());
  ToolList list(request);
  for (const Field& tool : tools) {
    if (type_of(tool) == "namespace") {
      add_namespace(tool, list, request.conversation.tools);
    } else {
      add_tool(tool, "", list);
    }
  }
  list.finish();
  request.tool_choice.parallel = body["parallel_tool_calls"].boolean_or(true);
  if (const Field choice = body["tool_choice"]) {
    read_tool_choice(choice, list, request);
  }
}

}  // namespace maskwright::server
