#include "engine/conformance/wrappers.h"

#include <algorithm>
#include <array>

#include "engine/conformance/json_text.h"
#include "engine/conformance/validator/evaluator.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

/// Members that hold a schema, or a further wrapper.
constexpr std::array kSchemaKeys = {"schema", "json_schema", "input_schema", "inputSchema",
                                    "guided_json"};
/// Members that hold only a wrapper. The names are too common to say more than that.
constexpr std::array kWrapperKeys = {"response_format", "function", "body", "text", "format"};
/// Members that no one would write in a schema that is meant to allow anything.
constexpr std::array kSignsOfAWrapper = {"name", "strict", "function", "messages",
                                         "response_format"};
constexpr std::array<std::string_view, 3> kWrapperTypes = {"json_schema", "json_object",
                                                           "function"};

bool has_wrapper_type(const Json& json) {
  const Json* type = json.find("type");
  return type != nullptr && std::ranges::count(kWrapperTypes, type->text) > 0;
}

/// The innermost value that `json` wraps, or null.
const Json* find_wrapped(const Json& json) {
  if (constrains(json)) return nullptr;
  if (const Json* member = schema_member(json)) {
    const Json* deeper = find_wrapped(*member);
    return deeper != nullptr ? deeper : member;
  }
  for (const char* key : kWrapperKeys) {
    const Json* member = json.find(key);
    if (const Json* wrapped = member != nullptr ? find_wrapped(*member) : nullptr) return wrapped;
  }
  return nullptr;
}

bool is_empty_wrapper(const Json& json) {
  if (constrains(json) || json.find("$schema") != nullptr) return false;
  return has_wrapper_type(json) ||
         std::ranges::any_of(kSignsOfAWrapper, [&](auto key) { return json.find(key) != nullptr; });
}

[[noreturn]] void fail(const std::string& fault, const Json& at) {
  throw Error(ErrorCode::kInvalid, fault + (at.parent != nullptr ? ", at " + at.pointer() : ""));
}

}  // namespace

bool constrains(const Json& json) {
  if (has_wrapper_type(json)) return false;
  for (const Json& member : json) {
    const bool is_wrapper = member.key == "format" && member.is_object();
    if (first_drafts().contains(member.key) && !is_wrapper) return true;
  }
  return false;
}

const Json* schema_member(const Json& json) {
  for (const char* key : kSchemaKeys) {
    if (const Json* member = json.find(key)) return member;
  }
  const Json* name = json.find("name");
  return name != nullptr && name->is_string() ? json.find("parameters") : nullptr;
}

const Json* list_of_schemas(const Json& json) {
  if (json.is_array()) return &json;
  const Json* tools = json.find("tools");
  if (tools == nullptr || !tools->is_array() || constrains(json)) return nullptr;
  return find_wrapped(json) == nullptr ? tools : nullptr;
}

Unwrapped unwrap(const Json& json) {
  if (const Json* list = list_of_schemas(json)) {
    if (list->size == 1) return unwrap(*list->first_child);
    fail("expected one schema, but found a list of " + std::to_string(list->size), *list);
  }
  const Json* wrapped = find_wrapped(json);
  const Json& schema = wrapped != nullptr ? *wrapped : json;
  Unwrapped found;
  if (schema.is_string()) {  // Data sets often hold a schema as a string of JSON.
    try {
      found = unwrap(grammar::JsonDocument(schema.text).root());
    } catch (const Error& error) {
      fail(std::string("expected a schema in the string (") + error.what() + ")", schema);
    }
  } else if (!schema.is_object() && !schema.is_boolean()) {
    fail("expected a schema: an object, true or false", schema);
  } else if (is_empty_wrapper(schema)) {
    fail("this holds no schema, and has no keyword of one; write {} to allow any JSON", schema);
  } else {
    found.schema = json_text(schema);
  }
  if (wrapped != nullptr) {
    found.pointer = wrapped->pointer();
    const Json* description = wrapped->parent->find("description");
    if (description != nullptr && description->is_string()) found.description = description->text;
  }
  return found;
}

}  // namespace maskwright::conformance
