// JSON numbers by their exact decimal value, with the arithmetic taught at school.
#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace maskwright::conformance {

class ExactNumber {
 public:
  /// `text` is a JSON number.
  explicit ExactNumber(std::string_view text);

  int sign() const { return sign_; }
  bool is_integer() const { return exponent_ >= 0; }
  /// `step` is not zero.
  bool is_multiple_of(const ExactNumber& step) const;
  /// Its digits, if it is an integer below 10^21, past which JSON writers use exponents.
  std::optional<std::string> as_plain_integer() const;

  bool operator==(const ExactNumber&) const = default;
  std::strong_ordering operator<=>(const ExactNumber& other) const;

 private:
  // The value is sign * digits * 10^exponent. No zero leads or ends the digits, so zero has none.
  int sign_ = 0;
  std::string digits_;
  std::int64_t exponent_ = 0;
};

}  // namespace maskwright::conformance
