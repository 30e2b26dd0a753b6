#include "grammar/notations/field.h"

#include <charconv>

#include "grammar/base/limits.h"
#include "grammar/text/spelling.h"

namespace maskwright::grammar {

void Field::fail(const std::string& reason, ErrorCode code) const {
  throw ConstraintError(code, json_->pointer(), reason);
}

std::optional<Field> Field::find(std::string_view name) const {
  if (!json_->is_object()) fail("expected an object");
  const Json* member = json_->find(name);
  if (member == nullptr || member->kind == Json::Kind::kNull) return std::nullopt;
  return Field(*member);
}

Field Field::operator[](std::string_view name) const {
  const std::optional<Field> member = find(name);
  if (!member) fail("\"" + std::string(name) + "\" is missing");
  return *member;
}

std::string Field::text() const {
  if (!json_->is_string()) fail("expected a string");
  if (!decode_utf8(json_->text)) fail("the string is not valid Unicode");
  return std::string(json_->text);
}

std::uint32_t Field::count() const {
  const std::string_view digits = json_->text;
  if (!json_->is_number() || digits.find_first_not_of("0123456789") != std::string_view::npos)
    fail("expected a whole number from 0 up");
  std::uint32_t value = kUnbounded;  // It stays so if the digits are too many.
  std::from_chars(digits.begin(), digits.end(), value);
  return value;
}

std::vector<Field> Field::items() const {
  if (!json_->is_array()) fail("expected an array");
  std::vector<Field> fields;
  for (const Json& item : *json_) fields.emplace_back(item);
  return fields;
}

std::vector<Field> Field::some_items() const {
  std::vector<Field> fields = items();
  if (fields.empty()) fail("the array needs at least one item");
  return fields;
}

bool Field::flag(std::string_view name, bool otherwise) const {
  const std::optional<Field> member = find(name);
  if (member && !member->json().is_boolean()) member->fail("expected true or false");
  return member ? member->json().is_true() : otherwise;
}

std::uint32_t Field::count(std::string_view name, std::uint32_t otherwise) const {
  const std::optional<Field> member = find(name);
  return member ? member->count() : otherwise;
}

std::vector<Field> Field::items(std::string_view name) const {
  const std::optional<Field> member = find(name);
  return member ? member->items() : std::vector<Field>();
}

}  // namespace maskwright::grammar
