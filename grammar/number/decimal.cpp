#include "grammar/number/decimal.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>

#include "grammar/base/limits.h"

namespace maskwright::grammar {
namespace {

/// Both are digits without leading zeros.
bool is_less(const std::string& a, const std::string& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

void strip_leading_zeros(std::string& digits) { digits.erase(0, digits.find_first_not_of('0')); }

void subtract(std::string& from, const std::string& amount) {
  int borrow = 0;
  for (std::size_t place = 1; place <= from.size(); ++place) {
    char& digit = from[from.size() - place];
    const int taken = place <= amount.size() ? amount[amount.size() - place] - '0' : 0;
    const int left = digit - '0' - taken - borrow;
    borrow = left < 0 ? 1 : 0;
    digit = static_cast<char>('0' + left + 10 * borrow);
  }
  strip_leading_zeros(from);
}

}  // namespace

Decimal::Decimal(std::string_view text) {
  const std::size_t mark = std::min(text.find_first_of("eE"), text.size());
  const std::size_t point = std::min(text.find('.'), mark);
  std::ranges::copy_if(text.substr(0, mark), std::back_inserter(digits_),
                       [](char c) { return c != '-' && c != '.'; });
  strip_leading_zeros(digits_);
  if (is_zero()) return;

  std::int64_t power = 0;
  for (const char c : text.substr(mark)) {
    if (c >= '0' && c <= '9') power = std::min<std::int64_t>(10 * power + (c - '0'), kUnbounded);
  }
  if (text.find('-', mark) != std::string_view::npos) power = -power;
  if (point < mark) power -= static_cast<std::int64_t>(mark - point - 1);
  for (; digits_.back() == '0'; digits_.pop_back()) ++power;
  limits::kNumberDigits.check(digits_.size() + std::abs(power));
  exponent_ = static_cast<int>(power);
  negative_ = text[0] == '-';
}

bool Decimal::is_multiple_of(const Decimal& step) const {
  if (is_zero()) return true;
  if (exponent_ < step.exponent_) return false;
  std::string remainder;  // Of a long division.
  for (const char digit : digits_ + std::string(exponent_ - step.exponent_, '0')) {
    remainder += digit;
    strip_leading_zeros(remainder);
    while (!is_less(remainder, step.digits_)) subtract(remainder, step.digits_);
  }
  return remainder.empty();
}

std::size_t Decimal::work_to_divide(const Decimal& step) const {
  if (exponent_ < step.exponent_) return 1;
  return 3 * (digits_.size() + exponent_ - step.exponent_) * (4 + step.digits_.size());
}

std::string Decimal::whole_digits() const {
  if (order() <= 0) return "0";
  return digits_.substr(0, order()) + std::string(std::max(exponent_, 0), '0');
}

std::string Decimal::fraction_digits() const {
  if (is_integer()) return "";
  return std::string(std::max(-order(), 0), '0') + digits_.substr(std::max(order(), 0));
}

std::string Decimal::to_string() const {
  return (negative_ ? "-" : "") + whole_digits() + (is_integer() ? "" : "." + fraction_digits());
}

Decimal Decimal::operator-() const {
  Decimal negated = *this;
  negated.negative_ = !negative_ && !is_zero();
  return negated;
}

Decimal Decimal::adjacent_double(bool upward) const {
  constexpr double kLargest = std::numeric_limits<double>::max();
  const std::string text = to_string();
  double value = 0;
  if (std::from_chars(text.data(), text.data() + text.size(), value).ec != std::errc{})
    return *this;
  std::array<char, 32> buffer{};
  const double adjacent = std::nextafter(value, upward ? kLargest : -kLargest);
  const char* end = std::to_chars(buffer.data(), buffer.data() + buffer.size(), adjacent).ptr;
  return Decimal(std::string_view(buffer.data(), end - buffer.data()));
}

std::strong_ordering Decimal::operator<=>(const Decimal& other) const {
  if (negative_ != other.negative_) return other.negative_ <=> negative_;
  std::strong_ordering magnitude = other.is_zero() <=> is_zero();
  if (std::is_eq(magnitude)) magnitude = order() <=> other.order();
  if (std::is_eq(magnitude)) magnitude = digits_ <=> other.digits_;
  return negative_ ? 0 <=> magnitude : magnitude;
}

}  // namespace maskwright::grammar
