// The parser refuses a lone surrogate, so this works on the text, in one pass that knows only
// strings and brackets. A mended escape keeps its length, so other errors keep their places.
#include "server/protocol/lone_surrogates.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <vector>

#include "grammar/text/char_set.h"

namespace maskwright::server {
namespace {

constexpr std::string_view kReplacement = "\\ufffd";
constexpr std::size_t kDeepest = 64;

/// Zero unless a \u escape starts there.
char32_t escaped_unit(std::string_view json, std::size_t at) {
  const std::string_view escape = json.substr(std::min(at, json.size()), kReplacement.size());
  std::uint32_t unit = 0;
  if (escape.starts_with("\\u")) std::from_chars(escape.begin() + 2, escape.end(), unit, 16);
  return unit;
}

bool is_low(char32_t unit) {
  return grammar::is_surrogate(unit) && unit >= grammar::kFirstLowSurrogate;
}

/// `keys` lead from the root to a string.
bool is_prose(const std::vector<std::string_view>& keys) {
  constexpr auto kProse = std::to_array<std::string_view>(
      {"content", "input", "instructions", "messages", "metadata", "prompt", "system"});
  const auto has = [&](std::string_view key) { return std::ranges::count(keys, key) > 0; };
  const std::size_t field = !keys.empty() && keys.front() == "body" ? 1 : 0;
  if (field >= keys.size()) return false;
  if (keys.back() == "description") return !has("const") && !has("enum");
  return std::ranges::count(kProse, keys[field]) > 0 && !has("tools");
}

/// Returns the place of the closing quote of the string that opens at `at`.
std::size_t mend_string(std::string& json, std::size_t at,
                        const std::vector<std::string_view>& keys) {
  for (++at; at < json.size() && json[at] != '"'; at += json[at] == '\\' ? 2 : 1) {
    const char32_t unit = escaped_unit(json, at);
    if (!grammar::is_surrogate(unit)) continue;
    if (!is_low(unit) && is_low(escaped_unit(json, at + kReplacement.size()))) {
      at += kReplacement.size();
    } else if (is_prose(keys)) {
      std::ranges::copy(kReplacement, json.begin() + static_cast<std::ptrdiff_t>(at));
    }
  }
  return at;
}

}  // namespace

std::string mend_lone_surrogates(std::string_view json) {
  std::string mended(json);
  std::vector<std::string_view> keys;  // For each open bracket. Empty for an array.
  std::string_view last_string;
  std::size_t depth = 0;
  for (std::size_t at = 0; at < json.size(); ++at) {
    if (json[at] == '"') {
      const std::size_t end = mend_string(mended, at, keys);
      last_string = json.substr(at + 1, end - at - 1);
      at = end;
    } else if (json[at] == ':' && depth > 0 && depth <= kDeepest) {
      keys.back() = last_string;
    } else if (json[at] == '{' || json[at] == '[') {
      keys.resize(std::min(++depth, kDeepest));
    } else if ((json[at] == '}' || json[at] == ']') && depth > 0) {
      keys.resize(std::min(--depth, kDeepest));
    }
  }
  return mended;
}

}  // namespace maskwright::server
