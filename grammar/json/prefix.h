// The values in the start of a JSON document, which may break off anywhere.
//
// For `{"a": [1, 2` those are the object, the array, 1, and a number that may yet go on. The text
// is trusted to be well formed so far, as the output of a matcher is, and is read in one pass.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace maskwright::grammar {

class JsonPrefix {
 public:
  static constexpr std::size_t kAbsent = std::string_view::npos;

  /// A value is listed once the first byte of its key has come, or without a key, its own first
  /// byte. The offsets are in bytes.
  struct Value {
    std::size_t parent = kAbsent;
    std::size_t index = 0;      ///< Among the values of its parent.
    std::size_t lead = 0;       ///< Just after the previous value, or the parent's bracket.
    std::size_t key = kAbsent;  ///< Of the opening quote.
    std::size_t key_end = kAbsent;
    std::size_t begin = kAbsent;
    std::size_t end = kAbsent;  ///< A number or a word ends only where something follows it.

    bool is_member() const { return key != kAbsent; }
    bool is_finished() const { return end != kAbsent; }
  };

  /// `text` must outlive this.
  explicit JsonPrefix(std::string_view text);

  std::string_view text() const { return text_; }
  /// In the order of the text, so the root is first.
  const std::vector<Value>& values() const { return values_; }
  /// As much of the value as there is.
  std::string_view text_of(const Value& value) const;
  /// A member whose key is unfinished has the pointer of its object.
  std::string pointer(const Value& value) const;

 private:
  std::string_view text_;
  std::vector<Value> values_;
};

/// The same prefix with no whitespace outside its strings.
std::string without_whitespace(std::string_view prefix);

}  // namespace maskwright::grammar
