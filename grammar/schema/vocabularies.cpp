#include "grammar/schema/vocabularies.h"

#include <algorithm>
#include <array>

namespace maskwright::grammar {

bool Vocabularies::add(std::string_view uri) {
  constexpr std::string_view kOf2019 = "https://json-schema.org/draft/2019-09/vocab/";
  constexpr std::string_view kOf2020 = "https://json-schema.org/draft/2020-12/vocab/";
  if (!uri.starts_with(kOf2019) && !uri.starts_with(kOf2020)) return false;
  const std::string_view name = uri.substr(kOf2020.size());
  if (name == "applicator") {
    applicator = true;
    unevaluated = unevaluated || uri.starts_with(kOf2019);
  } else if (name == "unevaluated") {
    unevaluated = true;
  } else if (name == "validation") {
    validation = true;
  } else if (name == "format" || name == "format-annotation") {
    format = true;
  } else if (name == "format-assertion") {
    format = format_assertion = true;
  } else {
    return name == "core" || name == "meta-data" || name == "content";
  }
  return true;
}

bool Vocabularies::have(std::string_view keyword) const {
  static constexpr auto kApplicators = std::to_array<std::string_view>(
      {"allOf", "anyOf", "oneOf", "not", "if", "dependencies", "dependentSchemas", "items",
       "prefixItems", "contains", "properties", "patternProperties", "additionalProperties",
       "propertyNames"});
  if (keyword.starts_with('$')) return true;
  if (keyword == "format") return format;
  if (keyword.starts_with("unevaluated")) return unevaluated;
  if (applicator == validation) return validation;
  return std::ranges::find(kApplicators, keyword) != kApplicators.end() ? applicator : validation;
}

}  // namespace maskwright::grammar
