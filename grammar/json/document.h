// A read-only JSON tree that keeps what a schema needs and general trees lose: the order of keys,
// the exact text of numbers, and each value's place, from which its JSON pointer is rebuilt.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <string_view>
#include <vector>

namespace maskwright::grammar {

struct Json {
  enum class Kind : std::uint8_t { kNull, kFalse, kTrue, kNumber, kString, kArray, kObject };

  struct Iterator {
    const Json* at;

    const Json& operator*() const { return *at; }
    void operator++() { at = at->next_sibling; }
    bool operator==(const Iterator&) const = default;
  };

  Kind kind = Kind::kNull;
  std::uint32_t index = 0;  ///< Among its siblings.
  std::uint32_t size = 0;   ///< Of an array or object.
  std::string_view key;     ///< In its object.
  std::string_view text;    ///< A string's value, or a number as it was written.
  const Json* parent = nullptr;
  const Json* first_child = nullptr;
  const Json* next_sibling = nullptr;

  bool is_boolean() const { return kind == Kind::kFalse || kind == Kind::kTrue; }
  bool is_true() const { return kind == Kind::kTrue; }
  bool is_number() const { return kind == Kind::kNumber; }
  bool is_string() const { return kind == Kind::kString; }
  bool is_array() const { return kind == Kind::kArray; }
  bool is_object() const { return kind == Kind::kObject; }

  /// The items of an array, or the members of an object.
  Iterator begin() const { return {first_child}; }
  static Iterator end() { return {nullptr}; }

  /// The last member with this key, or null. Linear in the members.
  const Json* find(std::string_view name) const;
  std::string pointer() const;
};

class JsonDocument {
 public:
  /// Takes UTF-8 or UTF-16, with or without a byte-order mark.
  /// Throws ConstraintError, with the line, column and likely cause of a syntax error.
  /// An array under the key `skipped` is left empty, to save the memory.
  explicit JsonDocument(std::string_view text, std::string_view skipped = {});

  const Json& root() const { return values_.front(); }

 private:
  class Builder;

  std::deque<Json> values_;
  std::vector<char> strings_;
};

}  // namespace maskwright::grammar
