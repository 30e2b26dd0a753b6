// An exact decimal number, since 19.99 is a multiple of 0.01 but their doubles are not.
#pragma once

#include <compare>
#include <cstdint>
#include <string>
#include <string_view>

namespace maskwright::grammar {

/// The value is digits() times ten to the exponent().
class Decimal {
 public:
  Decimal() = default;
  /// `text` is a JSON number. Throws ConstraintError if it is too long to write out.
  explicit Decimal(std::string_view text);

  bool is_zero() const { return digits_.empty(); }
  bool is_negative() const { return negative_; }
  bool is_integer() const { return exponent_ >= 0; }
  bool is_multiple_of(const Decimal& step) const;
  /// About the steps that is_multiple_of() takes.
  std::size_t work_to_divide(const Decimal& step) const;

  /// Without zeros at either end.
  const std::string& digits() const { return digits_; }
  int exponent() const { return exponent_; }
  /// The n for which the magnitude is at least 10^(n-1), and less than 10^n.
  int order() const { return static_cast<int>(digits_.size()) + exponent_; }
  /// The digits before the point, at least "0", and those after it, perhaps none.
  std::string whole_digits() const;
  std::string fraction_digits() const;
  /// Written out without an exponent.
  std::string to_string() const;

  Decimal operator-() const;
  /// The shortest decimal that reads as the next double up or down from this number's.
  Decimal adjacent_double(bool upward) const;

  bool operator==(const Decimal&) const = default;
  std::strong_ordering operator<=>(const Decimal& other) const;

 private:
  std::string digits_;
  int exponent_ = 0;
  bool negative_ = false;
};

}  // namespace maskwright::grammar
