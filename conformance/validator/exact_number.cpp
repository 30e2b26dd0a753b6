#include "conformance/validator/exact_number.h"

#include <algorithm>

namespace maskwright::conformance {
namespace {

void drop_leading_zeros(std::string& digits) { digits.erase(0, digits.find_first_not_of('0')); }

bool is_less(const std::string& a, const std::string& b) {
  return a.size() != b.size() ? a.size() < b.size() : a < b;
}

void subtract(std::string& from, const std::string& amount) {
  int borrow = 0;
  for (std::size_t place = 1; place <= from.size(); ++place) {
    char& digit = from[from.size() - place];
    const int taken = borrow + (place <= amount.size() ? amount[amount.size() - place] - '0' : 0);
    borrow = digit - '0' < taken ? 1 : 0;
    digit = static_cast<char>(digit + 10 * borrow - taken);
  }
  drop_leading_zeros(from);
}

std::int64_t read_exponent(std::string_view text) {
  constexpr std::int64_t kBeyondAnyNumber = 1'000'000'000'000'000;
  std::int64_t size = 0;
  for (const char c : text) {
    if (c != '+' && c != '-') size = std::min(size * 10 + (c - '0'), kBeyondAnyNumber);
  }
  return text.starts_with('-') ? -size : size;
}

}  // namespace

ExactNumber::ExactNumber(std::string_view text) : sign_(text.starts_with('-') ? -1 : 1) {
  const std::size_t e = text.find_first_of("eE");
  if (e != std::string_view::npos) exponent_ = read_exponent(text.substr(e + 1));
  bool in_fraction = false;
  for (const char c : text.substr(0, e)) {
    if (c == '.') {
      in_fraction = true;
    } else if (c != '-') {
      digits_ += c;
      if (in_fraction) --exponent_;
    }
  }
  drop_leading_zeros(digits_);
  for (; digits_.ends_with('0'); ++exponent_) digits_.pop_back();
  if (digits_.empty()) exponent_ = sign_ = 0;
}

bool ExactNumber::is_multiple_of(const ExactNumber& step) const {
  if (sign_ == 0) return true;
  if (exponent_ < step.exponent_) return false;
  // A trailing zero adds only a factor of 2 and one of 5. The step has fewer than four of each for
  // every digit, so more zeros than that cannot change the answer.
  const auto zeros =
      std::min<std::int64_t>(exponent_ - step.exponent_, 4 * std::ssize(step.digits_));
  std::string remainder;
  for (const char digit : digits_ + std::string(zeros, '0')) {
    remainder += digit;
    drop_leading_zeros(remainder);
    while (!is_less(remainder, step.digits_)) subtract(remainder, step.digits_);
  }
  return remainder.empty();
}

std::optional<std::string> ExactNumber::as_plain_integer() const {
  if (!is_integer() || std::ssize(digits_) + exponent_ > 21) return std::nullopt;
  return sign_ == 0 ? "0" : (sign_ < 0 ? "-" : "") + digits_ + std::string(exponent_, '0');
}

std::strong_ordering ExactNumber::operator<=>(const ExactNumber& other) const {
  if (sign_ != other.sign_) return sign_ <=> other.sign_;
  std::strong_ordering size =
      std::ssize(digits_) + exponent_ <=> std::ssize(other.digits_) + other.exponent_;
  if (std::is_eq(size)) size = digits_ <=> other.digits_;
  return sign_ > 0 ? size : 0 <=> size;
}

}  // namespace maskwright::conformance
