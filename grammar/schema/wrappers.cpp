#include "grammar/schema/wrappers.h"

#include <algorithm>
#include <array>

#include "grammar/json/text.h"
#include "grammar/schema/reader.h"
#include "maskwright/error.h"

namespace maskwright::grammar {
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
  throw ConstraintError(ErrorCode::kInvalid, at.pointer(), fault);
}

Unwrapped unwrap_within(const Json& json, int layers) {
  if (layers == 0) fail("the schema is wrapped too many times", json);
  if (const Json* list = list_of_schemas(json)) {
    if (list->size == 1) return unwrap_within(*list->first_child, layers - 1);
    fail("expected one schema, but found a list of " + std::to_string(list->size), *list);
  }
  const Json* wrapped = find_wrapped(json);
  const Json& schema = wrapped != nullptr ? *wrapped : json;
  Unwrapped found;
  if (schema.is_string()) {  // Data sets often hold a schema as a string of JSON.
    try {
      found = unwrap_within(JsonDocument(schema.text).root(), layers - 1);
    } catch (const Error& error) {
      fail(std::string("expected a schema in the string (") + error.what() + ")", schema);
    }
  } else if (!schema.is_object() && !schema.is_boolean()) {
    fail("expected a schema: an object, true or false", schema);
  } else if (is_wrapper(schema)) {
    found = unwrap_within(schema, layers - 1);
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

}  // namespace

bool constrains(const Json& json) {
  if (has_wrapper_type(json)) return false;
  for (const Json& member : json) {
    const bool is_response_format = member.key == "format" && member.is_object();
    if (is_constraining_keyword(member.key) && !is_response_format) return true;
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

bool is_wrapper(const Json& json) {
  const Json* list = list_of_schemas(json);
  if (list == nullptr) return find_wrapped(json) != nullptr;
  return list->size > 0 && find_wrapped(*list->first_child) != nullptr;
}

Unwrapped unwrap(const Json& json) {
  constexpr int kMostLayers = 4;  // Of lists and of strings of JSON.
  return unwrap_within(json, kMostLayers);
}

}  // namespace maskwright::grammar
