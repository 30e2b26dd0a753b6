#include "grammar/number/scientific_forms.h"

#include <algorithm>
#include <bit>
#include <cstdlib>
#include <utility>

namespace maskwright::grammar {
namespace {

/// A mantissa takes an exponent only if its first significant digit is this near the point.
constexpr int kFarthestOrder = 20;
/// A mantissa that is out of range gets this many more digits, which is enough for any double. A
/// model that cannot end the number would otherwise pad it to the limit on length.
constexpr int kMostDigitsOutOfRange = 16;
/// With no larger exponent than this, any such mantissa is well inside the range of a double.
constexpr int kSafeExponent = 280;

// NOLINTNEXTLINE(performance-enum-size): states are compared as bytes, so they may have no padding.
enum class Stage : std::int16_t {
  kStart,
  kWhole,
  kPoint,
  kFraction,
  kPlainOnly,  ///< No exponent can follow.
  kMark,       ///< After the `e`.
  kSigned,
  kDigits,
};

/// Both ends are included.
struct Interval {
  std::int16_t first = 1;
  std::int16_t last = 0;

  /// The part of [from, to] that lies within [least, most]. All empty ones are alike.
  static Interval clipped(int from, int to, int least, int most) {
    from = std::max(from, least);
    to = std::min(to, most);
    if (from > to) return {};
    return {static_cast<std::int16_t>(from), static_cast<std::int16_t>(to)};
  }
  /// The numbers below `end` that are in the interval once `amount` is added.
  Interval less(int amount, int end) const {
    return clipped(first - amount, last - amount, 0, end - 1);
  }
  bool contains(int number) const { return first <= number && number <= last; }
  bool is_empty() const { return first > last; }
};

/// How a number's significant digits compare with a bound's. It is one of the constants below once
/// they differ, and until then the count of digits that have matched.
using Comparison = std::int16_t;
constexpr Comparison kBelow = -1;
constexpr Comparison kAbove = -2;

Comparison compared(Comparison so_far, char digit, const Decimal& bound) {
  if (so_far < 0) return so_far;
  const bool is_past = so_far == std::ssize(bound.digits());
  const char expected = is_past ? '0' : bound.digits()[so_far];
  if (digit != expected) return digit < expected ? kBelow : kAbove;
  return static_cast<Comparison>(is_past ? so_far : so_far + 1);
}

/// Whether the digits are on `side` of the bound's, or equal them where that is allowed.
bool keeps_to(Comparison comparison, const NumberBound& bound, Comparison side) {
  if (comparison == std::ssize(bound.value.digits())) return !bound.exclusive;
  return (comparison >= 0 ? kBelow : comparison) == side;
}

/// Whether no mantissa reaches these bounds with a safe exponent.
bool is_far_below(const NumberBound& least) {
  return least.value.order() < -kSafeExponent - kFarthestOrder;
}
bool is_far_above(const NumberBound& most) {
  return most.value.order() > kSafeExponent + kFarthestOrder;
}

std::optional<NumberBound> negated(const std::optional<NumberBound>& bound) {
  if (!bound) return std::nullopt;
  return NumberBound{-bound->value, bound->exclusive};
}

}  // namespace

struct ScientificForms::Mantissa {
  Stage stage = Stage::kStart;
  std::int16_t order = 0;  ///< As Decimal::order(). While it is zero, as if a 1 came next.
  Comparison with_least = 0;
  Comparison with_most = 0;
  DfaState plain = Dfa::kStart;
  bool is_negative = false;
  bool is_zero = true;
  bool is_normalised = false;
  std::uint8_t digits_out_of_range = 0;  ///< Read since `plain` died.
};

struct ScientificForms::Exponent {
  Stage stage = Stage::kMark;
  std::int16_t is_allowed = 0;  ///< With the digits so far.
  /// The values that one, two or three more digits may have if they end the exponent. Before its
  /// sign is read, `three` holds the allowed exponents themselves.
  Interval one;
  Interval two;
  Interval three;

  bool read(char c) {
    if (stage == Stage::kMark) {
      const Interval sizes =
          c == '-' ? Interval::clipped(-three.last, -three.first, 0, 999) : three.less(0, 1000);
      *this = {Stage::kSigned, 0, sizes.less(0, 10), sizes.less(0, 100), sizes};
      if (c == '+' || c == '-') return !sizes.is_empty();
    }
    if (c < '0' || c > '9') return false;
    const int digit = c - '0';
    *this = {Stage::kDigits, one.contains(digit), two.less(10 * digit, 10),
             three.less(100 * digit, 100)};
    return is_allowed != 0 || !one.is_empty() || !two.is_empty();
  }
};

ScientificForms::Magnitudes::Magnitudes(const std::optional<NumberBound>& lower,
                                        const std::optional<NumberBound>& upper)
    : least{Decimal("5e-324")}, most{Decimal("1.7976931348623157e308")} {
  if (lower && lower->value >= least.value) least = *lower;
  if (upper && upper->value <= most.value) most = *upper;
}

ScientificForms::ScientificForms(const Dfa& plain, const std::optional<NumberBound>& lower,
                                 const std::optional<NumberBound>& upper)
    : plain_(plain), positive_(lower, upper), negative_(negated(upper), negated(lower)) {}

ScientificForms::State ScientificForms::start() { return std::bit_cast<State>(Mantissa{}); }

bool ScientificForms::step(State& state, char c) const {
  if (auto exponent = std::bit_cast<Exponent>(state); exponent.stage >= Stage::kMark) {
    const bool is_live = exponent.read(c);
    state = std::bit_cast<State>(exponent);
    return is_live;
  }
  auto mantissa = std::bit_cast<Mantissa>(state);
  if (c == 'e') {
    const std::optional<Exponent> exponent = exponent_after(mantissa);
    if (exponent) state = std::bit_cast<State>(*exponent);
    return exponent.has_value();
  }
  const bool is_live = read(mantissa, c);
  state = std::bit_cast<State>(mantissa);
  return is_live;
}

bool ScientificForms::accepts(const State& state) const {
  if (const auto exponent = std::bit_cast<Exponent>(state); exponent.stage >= Stage::kMark)
    return exponent.is_allowed != 0;
  const DfaState plain = std::bit_cast<Mantissa>(state).plain;
  return plain != kDead && plain_.is_accepting(plain);
}

const ScientificForms::Magnitudes& ScientificForms::magnitudes(const Mantissa& mantissa) const {
  return mantissa.is_negative ? negative_ : positive_;
}

bool ScientificForms::read(Mantissa& mantissa, char c) const {
  const bool was_out_of_range = mantissa.plain == kDead;
  if (!was_out_of_range) mantissa.plain = plain_.next(mantissa.plain, c);
  if (mantissa.stage == Stage::kPlainOnly) return mantissa.plain != kDead;
  if (c == '-' || c == '+')
    return c == '-' && mantissa.stage == Stage::kStart &&
           !std::exchange(mantissa.is_negative, true);

  if (c == '.') {
    if (std::exchange(mantissa.stage, Stage::kPoint) != Stage::kWhole) return false;
  } else {
    const bool is_whole = mantissa.stage <= Stage::kWhole;
    if (mantissa.stage == Stage::kWhole && mantissa.is_zero) return false;  // A leading zero.
    if (is_whole) mantissa.is_normalised = mantissa.stage == Stage::kStart && c != '0';
    mantissa.stage = is_whole ? Stage::kWhole : Stage::kFraction;
    if (!mantissa.is_zero || c != '0') read_significant(mantissa, c);
    if (is_whole && !mantissa.is_zero) ++mantissa.order;
    if (!is_whole && mantissa.is_zero) --mantissa.order;
    if (was_out_of_range && ++mantissa.digits_out_of_range > kMostDigitsOutOfRange) return false;
  }
  if (std::abs(mantissa.order) > kFarthestOrder) {
    mantissa = {.stage = Stage::kPlainOnly, .plain = mantissa.plain};
  } else if (!mantissa.is_normalised && !mantissa.is_zero) {
    forget_far_bounds(mantissa);
  }
  return mantissa.plain != kDead || may_be_out_of_range(mantissa);
}

bool ScientificForms::may_be_out_of_range(const Mantissa& mantissa) const {
  const auto& [least, most] = magnitudes(mantissa);
  if (mantissa.order < 1 || least.value > most.value) return false;
  if (mantissa.is_normalised || mantissa.order < most.value.order()) return true;
  return mantissa.order == most.value.order() && keeps_to(mantissa.with_most, most, kBelow);
}

void ScientificForms::read_significant(Mantissa& mantissa, char digit) const {
  const auto& [least, most] = magnitudes(mantissa);
  mantissa.is_zero = false;
  mantissa.with_least = compared(mantissa.with_least, digit, least.value);
  mantissa.with_most = compared(mantissa.with_most, digit, most.value);
  // Once the digits keep to the lower bound, no later digit can change that. So "equal" is merged
  // with "above", which saves states.
  if (keeps_to(mantissa.with_least, least, kAbove)) mantissa.with_least = kAbove;
}

/// Comparing every mantissa with the limits of a double would multiply the states, so one that is
/// not normalised keeps to safe exponents instead.
void ScientificForms::forget_far_bounds(Mantissa& mantissa) const {
  const auto& [least, most] = magnitudes(mantissa);
  if (is_far_below(least)) mantissa.with_least = kAbove;
  if (is_far_above(most)) mantissa.with_most = kBelow;
  if (is_far_below(least) && is_far_above(most) && mantissa.stage != Stage::kWhole)
    mantissa.order = 0;
}

std::optional<ScientificForms::Exponent> ScientificForms::exponent_after(
    const Mantissa& mantissa) const {
  const bool is_in_range = mantissa.plain != kDead && plain_.is_accepting(mantissa.plain);
  if ((mantissa.stage != Stage::kWhole && mantissa.stage != Stage::kFraction) ||
      (!is_in_range && !may_be_out_of_range(mantissa)))
    return std::nullopt;
  if (mantissa.is_zero) return Exponent{.three = {-kSafeExponent, kSafeExponent}};

  const auto& [least, most] = magnitudes(mantissa);
  if (least.value > most.value) return std::nullopt;
  int first = least.value.order() - mantissa.order;
  int last = most.value.order() - mantissa.order;
  if (!keeps_to(mantissa.with_least, least, kAbove)) ++first;
  if (!keeps_to(mantissa.with_most, most, kBelow)) --last;
  if (!mantissa.is_normalised && is_far_below(least)) first = -kSafeExponent;
  if (!mantissa.is_normalised && is_far_above(most)) last = kSafeExponent;
  return Exponent{.three = Interval::clipped(first, last, -999, 999)};
}

}  // namespace maskwright::grammar
