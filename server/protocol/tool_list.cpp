#include "server/protocol/tool_list.h"

#include <algorithm>
#include <utility>

#include "server/base/api_error.h"
#include "server/base/limits.h"
#include "server/protocol/messages.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

/// The name is written into the call as it is, where it must not spell a control token.
void check_name(const Field& field, const std::string& name) {
  const auto is_unsafe = [](unsigned char c) {
    return c < ' ' || c == '"' || c == '\\' || c == '<' || c == '[';
  };
  if (field.string().empty() || name.size() > limits::kToolNameBytes ||
      std::ranges::any_of(name, is_unsafe)) {
    field.fail("must be 1 to " + std::to_string(limits::kToolNameBytes) +
               R"( bytes, without ", \, <, [ or control characters)");
  }
}

/// LM Studio's examples write the value as a string.
bool is_strict(const Field& object) {
  const Field strict = object["strict"];
  return strict.is(Kind::kTrue) || (strict.is(Kind::kString) && strict.string() == "true");
}

}  // namespace

ToolInput read_parameters(const Field& field) {
  if (!field) {
    return {R"({"type":"object","properties":{},"additionalProperties":false})"};
  }
  if (!field.is(Kind::kObject)) {
    field.fail("must be a JSON Schema for an object");
  }
  return {field.json()};
}

void refuse_misplaced(std::initializer_list<Field> fields, const std::string& hint) {
  for (const Field& field : fields) {
    if (field) {
      field.fail("is not expected: " + hint);
    }
  }
}

std::string full_name(const std::string& name_space, const std::string& name) {
  return name_space + (name_space.empty() || name_space.ends_with("__") ? "" : "__") + name;
}

void ToolList::add(const Field& item, const Field& definition,
                   const std::function<ToolInput()>& read_input, const std::string& name_space) {
  if (++offered_ > limits::kTools) {
    throw ApiError(ErrorCode::kLimit, "tools",
                   "tools may hold at most " + std::to_string(limits::kTools));
  }
  const bool is_essential = is_strict(item) || is_strict(definition);
  const std::size_t index = indices_.size();
  const Field name_field = definition["name"];
  const std::string name = full_name(name_space, name_field.string());
  try {
    check_name(name_field, name);
    ToolInput input = read_input();
    Tool tool{name, definition["description"].string_or(""), std::move(input.parameters)};
    if (const auto earlier = indices_.find(name); earlier != indices_.end()) {
      // A tool search gives back functions that the request has already.
      if (input.custom || request_->custom_tools.contains(earlier->second) ||
          request_->conversation.tools[earlier->second].parameters != tool.parameters) {
        name_field.fail("is also the name of an earlier tool");
      }
      request_->tool_sources[earlier->second].is_essential |= is_essential;
      return;
    }
    request_->conversation.tools.push_back(std::move(tool));
    if (input.custom) {
      request_->custom_tools[index] = std::move(*input.custom);
    }
  } catch (const ApiError& error) {
    if (is_essential) throw;
    faults_.emplace(name, std::current_exception());
    warn({"", std::string("the tool is left out: ") + error.what(), name}, *request_);
    return;
  }
  request_->tool_sources[index] = {item.path(), is_essential, name_space, name_field.string()};
  request_->tool_choice.callable.push_back(index);
  indices_.emplace(name, index);
}

void ToolList::leave_out_hosted(const Field& item) {
  const std::string type = item["type"].string();
  warn({"", "the tool is left out: this server has no tools of the type " + type,
        item["name"].string_or(type)},
       *request_);
}

void ToolList::finish() const {
  if (indices_.empty() && !faults_.empty()) {
    std::rethrow_exception(faults_.begin()->second);
  }
}

std::size_t ToolList::find(const Field& name, const std::string& name_space) const {
  const std::string wanted = full_name(name_space, name.string());
  if (const auto fault = faults_.find(wanted); fault != faults_.end()) {
    std::rethrow_exception(fault->second);
  }
  if (const auto found = indices_.find(wanted); found != indices_.end()) {
    return found->second;
  }
  std::vector<std::size_t> matches;
  for (const auto& [index, source] : request_->tool_sources) {
    // The Agents SDK joins a namespace and a name with a dot.
    if (source.own_name == wanted || source.name_space + "." + source.own_name == wanted) {
      matches.push_back(index);
    }
  }
  if (matches.size() != 1) {
    name.fail(matches.empty() ? "names none of the tools that this server can offer"
                              : "names tools in several namespaces");
  }
  return matches.front();
}

void ToolList::require(std::size_t index) {
  request_->tool_choice = {.callable = {index}, .required = true, .parallel = false};
  request_->tool_sources[index].is_essential = true;
}

}  // namespace maskwright::server
