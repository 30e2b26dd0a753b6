#include "grammar/schema/repairs.h"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "grammar/schema/reader.h"
#include "grammar/schema/resources.h"

namespace maskwright::grammar {
namespace {

constexpr auto kTypeNames = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"any", "any"},         {"array", "array"},    {"arraylist", "array"}, {"bool", "boolean"},
    {"boolean", "boolean"}, {"decimal", "number"}, {"dict", "object"},     {"dictionary", "object"},
    {"double", "number"},   {"float", "number"},   {"hashmap", "object"},  {"int", "integer"},
    {"integer", "integer"}, {"list", "array"},     {"long", "integer"},    {"map", "object"},
    {"none", "null"},       {"nonetype", "null"},  {"null", "null"},       {"number", "number"},
    {"object", "object"},   {"str", "string"},     {"string", "string"},   {"tuple", "array"},
});

/// Whether the members of `json` are named by the author. A property may be called "properties".
bool is_map_of_schemas(const Json& json) {
  return json.parent != nullptr && holds_schemas_by_name(json.key) &&
         !is_map_of_schemas(*json.parent);
}

}  // namespace

const Json* find_keyword(const Json& schema, std::string_view key) {
  const Json* keyword = schema.find(key);
  return keyword == nullptr || keyword->kind == Json::Kind::kNull ? nullptr : keyword;
}

bool is_unset(const Json& keyword) {
  if (keyword.kind != Json::Kind::kNull || keyword.key == "const") return false;
  if (keyword.key != "type") return true;
  for (const Json& other : *keyword.parent) {
    if (other.key == "type") continue;
    if (other.kind == Json::Kind::kNull ? other.key != "default"
                                        : is_constraining_keyword(other.key))
      return true;
  }
  return false;
}

std::optional<std::string_view> type_meant_by(std::string_view name) {
  std::string lower(name);
  for (char& c : lower) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  for (const auto& [alias, meant] : kTypeNames) {
    if (alias == lower) return meant;
  }
  return std::nullopt;
}

bool is_property_schema(const Json& schema) {
  return schema.parent != nullptr && schema.parent->key == "properties" &&
         is_map_of_schemas(*schema.parent);
}

}  // namespace maskwright::grammar
