// Typed access to a request's JSON, with errors that name the field.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "grammar/json/document.h"
#include "maskwright/error.h"

namespace maskwright::server {

/// A view of a value that may be absent. Null counts as absent. A read of an absent field, or of
/// one with another type, throws ApiError.
class Field {
 public:
  using Kind = grammar::Json::Kind;

  explicit Field(const grammar::Json& root) : value_(&root) {}

  explicit operator bool() const { return value_ != nullptr && value_->kind != Kind::kNull; }
  bool is(Kind kind) const { return value_ != nullptr && value_->kind == kind; }
  bool is_boolean() const { return is(Kind::kTrue) || is(Kind::kFalse); }
  std::string_view key() const { return value_->key; }

  const std::string& path() const { return path_; }
  /// The same value, whose members' paths start afresh.
  Field as_root() const { return {value_, ""}; }

  /// Of two members with one name, the last.
  Field operator[](std::string_view name) const;
  std::vector<Field> members() const;
  std::vector<Field> items() const;
  std::vector<Field> items_if_any() const { return *this ? items() : std::vector<Field>(); }
  bool satisfies(bool (*test)(const grammar::Json&)) const { return *this && test(*value_); }
  /// The first value beneath this one, at any depth, that `is_wanted`. Absent if there is none.
  Field find_inside(bool (*is_wanted)(const grammar::Json&)) const;

  bool boolean() const;
  bool boolean_or(bool otherwise) const { return *this ? boolean() : otherwise; }
  std::string string() const;
  std::string string_or(const std::string& otherwise) const { return *this ? string() : otherwise; }
  std::vector<std::string> strings() const;
  float number(float min, float max = std::numeric_limits<float>::max()) const;
  std::int64_t integer(std::int64_t min,
                       std::int64_t max = std::numeric_limits<std::int64_t>::max()) const;
  std::size_t count(std::size_t min = 0,
                    std::size_t max = std::numeric_limits<std::int64_t>::max()) const;
  std::string json() const;

  /// Throws "<the field's path> <complaint>".
  [[noreturn]] void fail(const std::string& complaint, ErrorCode code = ErrorCode::kInvalid) const;

 private:
  Field(const grammar::Json* value, std::string path) : value_(value), path_(std::move(path)) {}

  const grammar::Json& expect(Kind kind, const std::string& description) const;
  std::string path_of(std::string_view name) const;

  const grammar::Json* value_;
  std::string path_;
};

/// Sets `value` from a field that holds one of the names that `named` knows, if the field is there.
template <class Value>
void read_named(const Field& field, Value (*named)(std::string_view), Value& value) {
  if (!field) {
    return;
  }
  const std::string name = field.string();
  try {
    value = named(name);
  } catch (const Error& error) {
    field.fail(std::string("is wrong: ") + error.what());
  }
}

}  // namespace maskwright::server
