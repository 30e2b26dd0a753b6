// A set of numbers: an interval, thinned out by what they must and must not be multiples of.
#pragma once

#include <optional>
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
  /// Looks no further than the interval, so false proves nothing.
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

/// What number_texts() returns for all numbers and for all integers, built once.
const TextSet& any_number();
const TextSet& any_integer();

/// One spelling for each number, but that a whole number may also end in ".0". With a point,
/// a number has at most 15 significant digits, so that different ones stay different as doubles.
const DfaPtr& plainest_numbers();

}  // namespace maskwright::grammar
