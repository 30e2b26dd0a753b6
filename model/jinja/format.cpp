#include "model/jinja/format.h"

#include <charconv>
#include <cstdint>
#include <string>

#include "maskwright/error.h"
#include "model/jinja/print.h"

namespace maskwright::model::jinja {
namespace {

constexpr std::size_t kNotFound = std::string_view::npos;

/// The field is a position, a keyword, or empty for the next position.
Value take(const Arguments& values, std::string_view field, std::size_t& next) {
  std::size_t position = field.empty() ? next++ : kNotFound;
  std::from_chars(field.begin(), field.end(), position);
  if (position >= values.positional.size() &&
      find(values.keywords, Value(field, Origin::kTemplate)) == nullptr) {
    throw Error(ErrorCode::kInvalid, "a format string has a field without a value");
  }
  return values.get(position, field);
}

[[noreturn]] void unsupported(std::string_view field) {
  throw Error(ErrorCode::kUnsupported, "the format '" + std::string(field) + "' is not supported");
}

Text convert(char conversion, const Value& value) {
  if (conversion == 's') return to_text(value);
  if (conversion != 'r') return to_text(apply_filter("int", value, {}));
  const Text listed = to_text(Value(List{value}));
  return listed.slice(1, listed.size() - 1);
}

}  // namespace

Text format_percent(const Text& pattern, const Arguments& values) {
  const std::string_view bytes = pattern.bytes();
  Text text;
  std::size_t next = 0;
  std::size_t done = 0;
  for (std::size_t at = bytes.find('%'); at != kNotFound; at = bytes.find('%', done)) {
    text.append(pattern.slice(done, at));
    const std::size_t key_end = bytes.substr(at).starts_with("%(") ? bytes.find(')', at) : at;
    if (key_end >= bytes.size() - 1 ||
        std::string_view("srdi%").find(bytes[key_end + 1]) == kNotFound)
      unsupported(bytes.substr(at, 4));
    const std::string_view key = key_end > at ? bytes.substr(at + 2, key_end - at - 2) : "";
    const char conversion = bytes[key_end + 1];
    text.append(conversion == '%' ? pattern.slice(at, at + 1)
                                  : convert(conversion, take(values, key, next)));
    done = key_end + 2;
  }
  text.append(pattern.slice(done, bytes.size()));
  return text;
}

Text format_braces(const Text& pattern, const Arguments& values) {
  const std::string_view bytes = pattern.bytes();
  Text text;
  std::size_t next = 0;
  std::size_t done = 0;
  for (std::size_t at = bytes.find_first_of("{}"); at != kNotFound;
       at = bytes.find_first_of("{}", done)) {
    const bool is_doubled = at + 1 < bytes.size() && bytes[at + 1] == bytes[at];
    text.append(pattern.slice(done, at + (is_doubled ? 1 : 0)));
    done = at + 2;
    if (is_doubled) continue;
    const std::size_t end = bytes[at] == '{' ? bytes.find('}', at) : kNotFound;
    if (end == kNotFound) throw Error(ErrorCode::kInvalid, "a format string has a lone brace");
    const std::string_view field = bytes.substr(at + 1, end - at - 1);
    if (field.find_first_of(":!.[") != kNotFound) unsupported(field);
    text.append(to_text(take(values, field, next)));
    done = end + 1;
  }
  text.append(pattern.slice(done, bytes.size()));
  return text;
}

}  // namespace maskwright::model::jinja
