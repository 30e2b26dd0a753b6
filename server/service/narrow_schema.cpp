// Whatever a broken subschema was meant to allow, `false` allows no more. So
//
//   {"properties": {"path": {"type": "string"}, "fit": {"$ref": "#/$defs/Missing"}}}
//
// becomes {"properties": {"path": {"type": "string"}, "fit": false}}, which still takes a path.
//
// That narrows the whole only if nothing negates the subschema. A $ref can reach it from anywhere,
// so a schema with a negating keyword is changed only if it refers to nothing else. The cost is
// that of writing the schema out, for each level down to the fault.
#include "server/service/narrow_schema.h"

#include <algorithm>
#include <array>
#include <span>

#include "grammar/json/text.h"

namespace maskwright::server {
namespace {

using grammar::Json;
using Names = std::span<const std::string_view>;

constexpr auto kHoldOne = std::to_array<std::string_view>({"additionalProperties", "items"});
constexpr auto kHoldMany = std::to_array<std::string_view>(
    {"$defs", "allOf", "anyOf", "definitions", "patternProperties", "prefixItems", "properties"});
constexpr auto kNegations = std::to_array<std::string_view>({"if", "maxContains", "not", "oneOf"});
constexpr auto kReferences =
    std::to_array<std::string_view>({"$dynamicRef", "$recursiveRef", "$ref"});

bool has_key(const Json& value, Names names) { return std::ranges::count(names, value.key) > 0; }

bool mentions(const Json& value, Names names, const Json& except) {
  if (&value == &except) return false;
  for (const Json& child : value) {
    if (has_key(child, names) || mentions(child, names, except)) return true;
  }
  return false;
}

const Json* child_towards(const Json& parent, const std::string& pointer) {
  for (const Json& child : parent) {
    if (pointer.starts_with(child.pointer() + "/")) return &child;
  }
  return nullptr;
}

/// `pointer` ends in a slash.
const Json* innermost_subschema(const Json& schema, const std::string& pointer) {
  const Json* keyword = child_towards(schema, pointer);
  const Json* inner = nullptr;
  if (keyword != nullptr && has_key(*keyword, kHoldMany)) {
    inner = child_towards(*keyword, pointer);
  } else if (keyword != nullptr && has_key(*keyword, kHoldOne)) {
    inner = keyword;
  }
  return inner != nullptr ? innermost_subschema(*inner, pointer) : &schema;
}

/// The text of the parent of `value`, with `text` in the place of `value`.
std::string parent_with(const Json& value, const std::string& text) {
  const Json& parent = *value.parent;
  std::string members;
  for (const Json& child : parent) {
    members += child.index > 0 ? "," : "";
    members += parent.is_object() ? grammar::json_string(child.key) + ":" : "";
    members += &child == &value ? text : grammar::json_text(child, {Whitespace::kCompact});
  }
  return parent.is_object() ? "{" + members + "}" : "[" + members + "]";
}

}  // namespace

std::optional<std::string> forbid_subschema(std::string_view schema, std::string_view pointer) {
  const grammar::JsonDocument document(schema);
  const Json& root = document.root();
  const Json& broken = *innermost_subschema(root, std::string(pointer) + "/");
  if (&broken == &root || broken.is_boolean() ||
      (mentions(root, kNegations, broken) && mentions(root, kReferences, broken))) {
    return std::nullopt;
  }
  std::string text = "false";
  for (const Json* value = &broken; value != &root; value = value->parent) {
    text = parent_with(*value, text);
  }
  return text;
}

}  // namespace maskwright::server
