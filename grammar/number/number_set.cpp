#include "grammar/number/number_set.h"

#include <algorithm>

#include "grammar/base/interner.h"

namespace maskwright::grammar {
namespace {

bool is_above(const Decimal& number, const NumberBound& lower) {
  return lower.exclusive ? number > lower.value : number >= lower.value;
}

bool is_below(const Decimal& number, const NumberBound& upper) {
  return upper.exclusive ? number < upper.value : number <= upper.value;
}

void merge(std::vector<Decimal>& steps, const std::vector<Decimal>& more) {
  steps.insert(steps.end(), more.begin(), more.end());
  sort_unique(steps);
}

}  // namespace

bool NumberSet::contains(const Decimal& number) const {
  const auto divides = [&](const Decimal& step) { return number.is_multiple_of(step); };
  return (!lower || is_above(number, *lower)) && (!upper || is_below(number, *upper)) &&
         (!is_integer || number.is_integer()) && std::ranges::all_of(multiple_of, divides) &&
         std::ranges::none_of(not_multiple_of, divides);
}

bool NumberSet::is_plainly_empty() const {
  if (lower && upper && lower->value >= upper->value) return !contains(lower->value);
  return std::ranges::any_of(not_multiple_of, [&](const Decimal& barred) {
    const auto implies = [&](const Decimal& step) { return step.is_multiple_of(barred); };
    return (is_integer && implies(Decimal("1"))) || std::ranges::any_of(multiple_of, implies);
  });
}

void NumberSet::intersect(const NumberSet& other) {
  if (other.lower && (!lower || !is_above(lower->value, *other.lower))) lower = other.lower;
  if (other.upper && (!upper || !is_below(upper->value, *other.upper))) upper = other.upper;
  merge(multiple_of, other.multiple_of);
  merge(not_multiple_of, other.not_multiple_of);
  is_integer = is_integer || other.is_integer;
}

std::vector<NumberSet> NumberSet::complement() const {
  std::vector<NumberSet> parts;
  if (lower) parts.push_back({.upper = NumberBound{lower->value, !lower->exclusive}});
  if (upper) parts.push_back({.lower = NumberBound{upper->value, !upper->exclusive}});
  for (const Decimal& step : multiple_of) parts.push_back({.not_multiple_of = {step}});
  for (const Decimal& step : not_multiple_of) parts.push_back({.multiple_of = {step}});
  if (is_integer) parts.push_back({.not_multiple_of = {Decimal("1")}});
  return parts;
}

}  // namespace maskwright::grammar
