#include "grammar/regex/unicode_properties.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <string>

namespace maskwright::grammar {
namespace {

struct Property {
  std::string_view name;
  std::uint32_t first_range;
  std::uint32_t range_count;
};

struct CasePair {
  char32_t c;
  char32_t other;
};

// Defines kRanges, kProperties and the sorted kCasePairs. Written at build time by
// write_unicode_tables.cpp.
#include "unicode_tables.inc"

std::optional<CharSet> find(std::string_view name) {
  for (const Property& property : kProperties) {
    if (property.name != name) continue;
    const auto ranges = std::span(kRanges).subspan(property.first_range, property.range_count);
    return CharSet(std::vector(ranges.begin(), ranges.end()));
  }
  return std::nullopt;
}

std::string loosened(std::string_view name) {
  std::string letters;
  for (const char c : name) {
    if (c == ' ' || c == '_' || c == '-') continue;
    letters += c >= 'A' && c <= 'Z' ? static_cast<char>(c | 0x20) : c;
  }
  return letters;
}

/// From each loose name to the one that unicode_property() takes.
std::map<std::string, std::string_view> loose_names() {
  std::map<std::string, std::string_view> names{
      {"any", "Any"}, {"ascii", "ASCII"}, {"assigned", "Assigned"}};
  for (const Property& property : kProperties)
    names.emplace(loosened(property.name), property.name);
  // A bare value is a category, or else a script.
  for (const auto& [prefix, spelled_out] :
       {std::pair("gc=", "generalcategory="), {"sc=", "script="}, {"scx=", "scriptextensions="}}) {
    for (const Property& property : kProperties) {
      if (!property.name.starts_with(prefix)) continue;
      const std::string value = loosened(property.name.substr(property.name.find('=') + 1));
      names.emplace(value, property.name);
      names.emplace(spelled_out + value, property.name);
    }
  }
  return names;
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

std::optional<CharSet> loose_unicode_property(std::string_view expression, WorkMeter& work) {
  static const std::map<std::string, std::string_view> names = loose_names();
  work.spend(kProperties.size());
  std::string name = loosened(expression);
  std::ranges::replace(name, ':', '=');
  const std::size_t unequal = name.find("!=");
  if (unequal != std::string::npos) name.erase(unequal, 1);
  auto found = names.find(name);
  if (found == names.end() && name.starts_with("is")) found = names.find(name.substr(2));
  if (found == names.end()) return std::nullopt;
  const std::optional<CharSet> set = unicode_property(found->second);
  return set && unequal != std::string::npos ? set->complement() : set;
}

CharSet with_other_cases(const CharSet& set, Folding folding, WorkMeter& work) {
  std::vector ranges(set.ranges().begin(), set.ranges().end());
  for (const CharRange range : set.ranges()) {
    const auto* pair = std::ranges::lower_bound(kCasePairs, range.first, {}, &CasePair::c);
    for (; pair != kCasePairs.end() && pair->c <= range.last; ++pair) {
      if (folding == Folding::kFull || (pair->c < 0x80) == (pair->other < 0x80))
        ranges.push_back({pair->other, pair->other});
    }
  }
  work.spend(ranges.size() * sizeof(CharRange));
  return CharSet(std::move(ranges));
}

}  // namespace maskwright::grammar
