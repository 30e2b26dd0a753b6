#include "grammar/regex/unicode_properties.h"

#include <array>
#include <cstdint>
#include <string>

namespace maskwright::grammar {
namespace {

struct Property {
  std::string_view name;
  std::uint32_t first_range;
  std::uint32_t range_count;
};

// Defines kRanges and kProperties. Written at build time by write_unicode_tables.cpp.
#include "unicode_tables.inc"

std::optional<CharSet> find(std::string_view name) {
  for (const Property& property : kProperties) {
    if (property.name != name) continue;
    const auto ranges = std::span(kRanges).subspan(property.first_range, property.range_count);
    return CharSet(std::vector(ranges.begin(), ranges.end()));
  }
  return std::nullopt;
}

}  // namespace

std::optional<CharSet> unicode_property(std::string_view expression) {
  if (expression == "Any") return CharSet::all();
  if (expression == "ASCII") return CharSet{CharRange{0, 0x7F}};
  if (expression == "Assigned") return find("gc=Cn").value_or(CharSet()).complement();
  const std::size_t equals = expression.find('=');
  if (equals == std::string_view::npos) {
    const std::optional<CharSet> category = find("gc=" + std::string(expression));
    return category ? category : find(expression);
  }
  const std::string_view name = expression.substr(0, equals);
  const std::string value(expression.substr(equals));
  if (name == "General_Category") return find("gc" + value);
  if (name == "Script") return find("sc" + value);
  if (name == "Script_Extensions") return find("scx" + value);
  return find(expression);
}

}  // namespace maskwright::grammar
