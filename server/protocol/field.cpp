#include "server/protocol/field.h"

#include <charconv>
#include <cmath>
#include <optional>
#include <sstream>

#include "grammar/json/text.h"
#include "server/base/api_error.h"

namespace maskwright::server {
namespace {

template <typename Number>
std::optional<Number> parse(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  return error == std::errc() && end == text.end() ? std::optional(number) : std::nullopt;
}

/// Some clients write every number with a fraction, as in 40.0.
std::optional<std::int64_t> parse_integer(std::string_view text) {
  if (const auto exact = parse<std::int64_t>(text)) {
    return exact;
  }
  const auto real = parse<double>(text);
  if (real && std::trunc(*real) == *real && std::abs(*real) <= 0x1p53) {
    return static_cast<std::int64_t>(*real);
  }
  return std::nullopt;
}

template <typename Number>
std::string describe_range(std::string_view noun, Number min, Number max) {
  std::ostringstream text;
  text << noun;
  if (max < std::numeric_limits<Number>::max()) {
    text << " from " << min << " to " << max;
  } else if (min > std::numeric_limits<Number>::lowest()) {
    text << " of at least " << min;
  }
  return text.str();
}

}  // namespace

Field Field::operator[](std::string_view name) const {
  return {expect(Kind::kObject, "an object").find(name), path_of(name)};
}

std::vector<Field> Field::members() const {
  std::vector<Field> fields;
  for (const grammar::Json& child : expect(Kind::kObject, "an object")) {
    fields.push_back({&child, path_of(child.key)});
  }
  return fields;
}

std::vector<Field> Field::items() const {
  std::vector<Field> fields;
  for (const grammar::Json& child : expect(Kind::kArray, "an array")) {
    fields.push_back({&child, path_ + "[" + std::to_string(fields.size()) + "]"});
  }
  return fields;
}

// Only the path of what is found is spelled out, since each may be as long as the body.
Field Field::find_inside(bool (*is_wanted)(const grammar::Json&)) const {
  std::size_t index = 0;
  for (const grammar::Json& child : *value_) {
    Field found = is_wanted(child) ? Field(child) : Field(child).find_inside(is_wanted);
    if (found) {
      const std::string step =
          is(Kind::kArray) ? "[" + std::to_string(index) + "]" : "." + std::string(child.key);
      found.path_.insert(0, path_ + step);
      return found;
    }
    ++index;
  }
  return {nullptr, ""};
}

bool Field::boolean() const {
  if (!is_boolean()) {
    fail("must be true or false");
  }
  return is(Kind::kTrue);
}

std::string Field::string() const { return std::string(expect(Kind::kString, "a string").text); }

std::vector<std::string> Field::strings() const {
  std::vector<std::string> texts;
  for (const Field& item : items()) {
    texts.push_back(item.string());
  }
  return texts;
}

float Field::number(float min, float max) const {
  const std::string description = describe_range("a number", min, max);
  const auto number = parse<double>(expect(Kind::kNumber, description).text);
  if (!number || *number < min || *number > max) {
    fail("must be " + description);
  }
  return static_cast<float>(*number);
}

std::int64_t Field::integer(std::int64_t min, std::int64_t max) const {
  const std::string description = describe_range("an integer", min, max);
  const auto number = parse_integer(expect(Kind::kNumber, description).text);
  if (!number || *number < min || *number > max) {
    fail("must be " + description);
  }
  return *number;
}

std::size_t Field::count(std::size_t min, std::size_t max) const {
  return static_cast<std::size_t>(
      integer(static_cast<std::int64_t>(min), static_cast<std::int64_t>(max)));
}

std::string Field::json() const {
  if (!*this) {
    fail("is required");
  }
  return grammar::json_text(*value_, {Whitespace::kCompact});
}

void Field::fail(const std::string& complaint, ErrorCode code) const {
  throw ApiError(code, path_, (path_.empty() ? "the request body" : path_) + " " + complaint);
}

const grammar::Json& Field::expect(Kind kind, const std::string& description) const {
  if (!is(kind)) {
    fail((value_ == nullptr ? "is required, and must be " : "must be ") + description);
  }
  return *value_;
}

std::string Field::path_of(std::string_view name) const {
  return (path_.empty() ? "" : path_ + ".") + std::string(name);
}

}  // namespace maskwright::server
