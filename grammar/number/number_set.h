// A set of numbers: those in an interval that are multiples of some steps, and not multiples of
// others.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/number/decimal.h"
#include "grammar/text/text_set.h"

namespace maskwright::grammar {

struct NumberBound {
  Decimal value;
  bool exclusive = false;

  bool operator==(const NumberBound&) const = default;
};

struct NumberSet {
  std::optional<NumberBound> lower;
  std::optional<NumberBound> upper;
  std::vector<Decimal> multiple_of;
  std::vector<Decimal> not_multiple_of;
  /// From `"type": "integer"`. Stricter than a multiple of 1, in that 2.0 is not written.
  bool is_integer = false;

  bool contains(const Decimal& number) const;
  /// Looks only at the interval, so the set may be empty even if this is false.
  bool is_plainly_empty() const;
  void intersect(const NumberSet& other);
  /// Sets whose union is every other number.
  std::vector<NumberSet> complement() const;

  bool operator==(const NumberSet&) const = default;
};

struct NumberTexts {
  TextSet texts;
  /// The set may have members that are too long or too large to be written.
  bool is_partial = false;
};

/// The ways to write the set's numbers in JSON. Each fits a finite double, and stays within the
/// bounds when it is rounded to one.
NumberTexts number_texts(const NumberSet& set, WorkMeter& work);

/// The sets that most schemas use, with what number_texts() returns for each, built once: any
/// number, any integer, an amount (0 or more) and a share (0 to 1).
struct CommonNumbers {
  NumberSet set;
  TextSet texts;
};
std::span<const CommonNumbers> common_numbers();

/// Trailing zeros may fill a comparable number up to this many decimal places.
inline constexpr std::size_t kPaddedPlaces = 6;

/// The spellings allowed for numbers that must differ from one another, under `uniqueItems`. Two of
/// them are equal only if without_padding() makes them the same text. One with a point has at most
/// 15 significant digits, so that different numbers stay different as doubles.
const DfaPtr& comparable_numbers();

// For a number with no exponent:

/// "1.5" for "1.50", and "2" for "2.0".
std::string_view without_padding(std::string_view number);
/// "1.500000" for "1.5". Each comparable spelling of the number is a prefix of this.
std::string fully_padded(std::string_view number);

}  // namespace maskwright::grammar
