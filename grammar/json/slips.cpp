#include "grammar/json/slips.h"

#include <algorithm>
#include <array>
#include <utility>

namespace maskwright::grammar {
namespace {

constexpr std::string_view kBlanks = " \t\r\n";
constexpr std::string_view kNameBytes =
    "$_0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

constexpr std::string_view kComments = "JSON has no comments";
constexpr std::string_view kPython =
    "use json.dumps: unlike Python, JSON has double quotes, true, false and null";
constexpr std::string_view kNotFinite = "JSON has no NaN or Infinity";

/// Each text that may stand at the error, with the advice for it.
constexpr auto kSlips = std::to_array<std::pair<std::string_view, std::string_view>>({
    {"```", "remove the Markdown fence"},
    {"//", kComments},
    {"/*", kComments},
    {"#", kComments},
    {"'", kPython},
    {"True", kPython},
    {"False", kPython},
    {"None", kPython},
    {"NaN", kNotFinite},
    {"Infinity", kNotFinite},
    {"“", "JSON has straight quotes"},
    {"”", "JSON has straight quotes"},
});

std::string_view after_any(std::string_view text, std::string_view bytes) {
  return text.substr(std::min(text.find_first_not_of(bytes), text.size()));
}

bool starts_with_bare_key(std::string_view text) {
  const std::string_view rest = after_any(text, kNameBytes);
  return rest.size() < text.size() && rest.starts_with(':');
}

bool is_yaml(std::string_view text) {
  for (text = after_any(text, kBlanks); text.starts_with('#');) {
    text = after_any(text.substr(std::min(text.find('\n'), text.size())), kBlanks);
  }
  return text.starts_with("---") || text.starts_with("%YAML") || starts_with_bare_key(text);
}

}  // namespace

std::string_view likely_slip(std::string_view text, std::size_t offset) {
  if (is_yaml(text)) return "YAML must be converted to JSON";
  if (offset >= text.size()) return "";
  const std::string_view rest = text.substr(offset);
  for (const auto& [start, advice] : kSlips) {
    if (rest.starts_with(start)) return advice;
  }
  const std::string_view before = text.substr(0, offset);
  if ((rest[0] == ']' || rest[0] == '}') &&
      before.substr(0, before.find_last_not_of(kBlanks) + 1).ends_with(',')) {
    return "JSON has no comma before a closing bracket";
  }
  return starts_with_bare_key(rest) ? "JSON has double quotes around keys" : "";
}

}  // namespace maskwright::grammar
