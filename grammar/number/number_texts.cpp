// A set of numbers as an automaton over their text, so that numbers get liveness, budgets and masks
// from the same code as patterns.
//
// A bound is a machine that compares digit by digit, with a few states for each digit that it has.
// Under a maximum of 30, for example, only `0` keeps a two-digit number that starts with `3` in
// range. A step (`multipleOf`) is a machine that keeps a remainder. The result is their product
// with JSON's syntax. scientific_forms.h then adds the spellings that have an exponent, and
// rounding.h takes away those that a step judges differently once they are doubles.
#include <array>
#include <charconv>
#include <string>
#include <utility>

#include "grammar/base/interner.h"
#include "grammar/number/number_set.h"
#include "grammar/number/rounding.h"
#include "grammar/number/scientific_forms.h"
#include "grammar/regex/regex.h"

namespace maskwright::grammar {
namespace {

/// Characters in a number. Every number of this many digits fits a finite double.
constexpr std::uint32_t kLongestNumber = 308;
constexpr std::string_view kPlainChars = "0123456789-.";

const CharClasses& number_classes() {
  static const CharClasses classes = [] {
    std::vector<CharSet> sets{CharSet::of('+'), {{'E', 'E'}, {'e', 'e'}}};
    for (const char c : kPlainChars) sets.push_back(CharSet::of(c));
    WorkMeter work;
    return CharClasses::separating(sets, work);
  }();
  return classes;
}

/// Runs a machine over `chars`. Its state is an array of integers, and step() returns false to die.
template <class Machine>
DfaPtr explore(const Machine& machine, std::string_view chars, WorkMeter& work) {
  using State = typename Machine::State;
  DfaDraft draft{number_classes()};
  ListInterner<std::int64_t> states;
  states.intern(machine.start());
  for (DfaState id = 0; id < states.size(); ++id) {
    State state{};
    std::ranges::copy(states[id], state.begin());
    const std::span<DfaState> row = draft.add_state(machine.accepts(state), work);
    work.spend(6 * chars.size());
    for (const char c : chars) {
      State next = state;
      if (machine.step(next, c)) row[draft.classes.of(c)] = states.intern(next);
    }
  }
  return make_dfa(std::move(draft));
}

int sign_of(int difference) { return std::clamp(difference, -1, 1); }

/// Accepts plain numbers on one side of a bound. It trusts them to be well formed.
class Comparer {
 public:
  /// The sign, whether the point was passed, the digits read since, and how the magnitude compares.
  using State = std::array<std::int64_t, 4>;

  /// `side` is 1 for numbers above the bound, and -1 for those below.
  Comparer(const NumberBound& bound, int side) : bound_(bound), side_(side) {}

  static State start() { return {1, 0, 0, 0}; }

  bool step(State& state, char c) const {
    auto& [sign, in_fraction, digits, order] = state;
    if (c == '-') {
      sign = -1;
      return in_fraction == 0 && digits == 0;
    }
    if (c == '.') {
      const bool is_first_point = in_fraction == 0;
      state = {sign, 1, 0, whole_order(state)};
      return is_first_point;
    }
    const std::string& expected = in_fraction == 0 ? whole(sign) : fraction(sign);
    const bool is_past = digits >= std::ssize(expected);
    if (in_fraction == 0 && is_past) {
      order = 1;
    } else if (order == 0) {
      order = sign_of(c - (is_past ? '0' : expected[digits]));
    }
    if (!is_past) ++digits;
    if (in_fraction == 1 && order != 0) digits = 0;
    return true;
  }

  bool accepts(const State& state) const {
    const auto [sign, in_fraction, digits, order] = state;
    std::int64_t magnitude = in_fraction == 0 ? whole_order(state) : order;
    const bool bound_goes_on = (in_fraction == 0 ? 0 : digits) < std::ssize(fraction(sign));
    if (magnitude == 0 && bound_goes_on) magnitude = -1;
    if (is_across_zero(sign)) magnitude = 1;
    return magnitude == 0 ? !bound_.exclusive : sign * magnitude == side_;
  }

 private:
  bool is_across_zero(std::int64_t sign) const {
    return !bound_.value.is_zero() && (sign < 0) != bound_.value.is_negative();
  }
  // If the number and the bound have different signs, the digits do not matter. They are then
  // compared with an empty string, which keeps the states few.
  const std::string& whole(std::int64_t sign) const {
    return is_across_zero(sign) ? none_ : whole_;
  }
  const std::string& fraction(std::int64_t sign) const {
    return is_across_zero(sign) ? none_ : fraction_;
  }
  std::int64_t whole_order(const State& state) const {
    return state[2] < std::ssize(whole(state[0])) ? -1 : state[3];
  }

  NumberBound bound_;
  int side_;
  std::string whole_ = bound_.value.whole_digits();
  std::string fraction_ = bound_.value.fraction_digits();
  std::string none_;
};

/// Accepts the plain numbers that are multiples of modulus × 10^exponent.
class Divider {
 public:
  /// Three numbers: the remainder so far; the places read after the point, or -1 before it; and a
  /// bit for each of the latest digits before the point. That bit is set if the number up to its
  /// digit was a multiple, and only zeros have followed.
  using State = std::array<std::int64_t, 3>;

  explicit Divider(const Decimal& step)
      : zeros_(std::max(step.exponent(), 0)), places_(std::max(-step.exponent(), 0)) {
    const std::string& digits = step.digits();
    const auto error = std::from_chars(digits.data(), digits.data() + digits.size(), modulus_).ec;
    if (error != std::errc{} || zeros_ > 60) limits::kAutomatonStates.fail();
    limits::kAutomatonStates.check(modulus_);
  }

  State start() const { return {0, -1, all_marks()}; }

  bool step(State& state, char c) const {
    auto& [remainder, places, marks] = state;
    if (c == '-') return true;
    if (c == '.') return std::exchange(places, 0) < 0;
    if (places == places_) return c == '0';
    remainder = (10 * remainder + (c - '0')) % modulus_;
    if (places >= 0) ++places;
    marks = ((c == '0' ? 2 * marks : 0) + (remainder == 0 ? 1 : 0)) & all_marks();
    return true;
  }

  bool accepts(const State& state) const {
    auto [remainder, places, marks] = state;
    if (places_ == 0) return marks >> zeros_ == 1;
    for (places = std::max<std::int64_t>(places, 0); places < places_; ++places) {
      remainder = 10 * remainder % modulus_;
    }
    return remainder == 0;
  }

 private:
  std::int64_t all_marks() const { return (std::int64_t{2} << zeros_) - 1; }

  std::int64_t modulus_ = 1;
  int zeros_;
  int places_;
};

/// JSON's numbers without an exponent. Zero has a sign only where negative numbers are allowed.
const DfaPtr& plain_syntax(bool is_integer, bool has_sign) {
  static const std::array<DfaPtr, 4> syntaxes = [] {
    WorkMeter work;
    const auto compile = [&](const std::string& sign, const std::string& fraction) {
      return compile_regex(sign + R"((?:0|[1-9]\d*))" + fraction, Anchoring::kWhole, work).dfa;
    };
    const std::string fraction = R"((?:\.\d+)?)";
    return std::array{compile("", fraction), compile("-?", fraction), compile("", ""),
                      compile("-?", "")};
  }();
  return syntaxes[(is_integer ? 2 : 0) + (has_sign ? 1 : 0)];
}

/// Moves an exclusive bound inwards to the next double, because 2.99999999999999999 is below 3 but
/// is read as 3. A bound of zero can stay, since no number is written that rounds to it.
void pull_in(std::optional<NumberBound>& bound, bool upward) {
  if (!bound || !bound->exclusive || bound->value.is_zero()) return;
  const Decimal adjacent = bound->value.adjacent_double(upward);
  if (upward ? adjacent > bound->value : adjacent < bound->value) bound = {adjacent, false};
}

TextSet texts_up_to(const NumberSet& set, std::uint32_t length, WorkMeter& work) {
  DfaPtr dfa = plain_syntax(set.is_integer, !set.lower || set.lower->value.is_negative());
  for (const auto& [bound, side] : {std::pair(&set.lower, 1), std::pair(&set.upper, -1)}) {
    if (!bound->has_value()) continue;
    const Decimal& value = (*bound)->value;
    const bool is_out_of_reach =
        value.is_negative() == (side > 0) && value.order() > static_cast<int>(length);
    if (!is_out_of_reach)
      dfa = intersection(dfa, explore(Comparer(**bound, side), kPlainChars, work), work);
  }
  for (const Decimal& step : set.multiple_of) {
    dfa = intersection(dfa, explore(Divider(step), kPlainChars, work), work);
  }
  for (const Decimal& step : set.not_multiple_of) {
    dfa = difference(dfa, explore(Divider(step), kPlainChars, work), work);
  }
  if (!dfa->is_empty() && !set.is_integer && set.multiple_of.empty() &&
      set.not_multiple_of.empty()) {
    dfa = explore(ScientificForms(*dfa, set.lower, set.upper), "0123456789-.+e", work);
  }
  return {dfa, {0, length}};
}

NumberTexts make_texts(const NumberSet& set, WorkMeter& work) {
  NumberSet safe = set;
  if (!set.is_integer) {
    pull_in(safe.lower, true);
    pull_in(safe.upper, false);
  }
  const TextSet texts = unchanged_by_rounding(texts_up_to(safe, kLongestNumber, work), set, work);
  if (!texts.is_empty(work)) return {texts};
  return {texts, !texts_up_to(set, limits::kNumberDigits.most, work).dfa->is_empty()};
}

}  // namespace

std::span<const CommonNumbers> common_numbers() {
  static const std::vector<CommonNumbers> common = [] {
    const NumberBound zero{Decimal()};
    std::vector<CommonNumbers> made;
    for (const NumberSet& set : {NumberSet{}, NumberSet{.is_integer = true}, NumberSet{zero},
                                 NumberSet{zero, NumberBound{Decimal("1")}}}) {
      WorkMeter work;
      const TextSet texts = make_texts(set, work).texts;
      made.push_back({set, {minimized(*texts.dfa, work), texts.length}});
    }
    return made;
  }();
  return common;
}

const DfaPtr& comparable_numbers() {
  static const DfaPtr dfa = [] {
    WorkMeter work;
    const std::string few_digits = R"((?=0\.0*\d{1,15}$|[\d.]{1,16}$))";
    const std::string fraction = R"(\.(?:\d{1,)" + std::to_string(kPaddedPlaces) + R"(}|\d*[1-9]))";
    const std::string pattern =
        R"((?!-0(?:\.0+)?$)-?(?:\d+|)" + few_digits + R"(\d+)" + fraction + ")";
    return minimized(*compile_regex(pattern, Anchoring::kWhole, work).dfa, work);
  }();
  return dfa;
}

std::string_view without_padding(std::string_view number) {
  if (number.find('.') == std::string_view::npos) return number;
  number = number.substr(0, number.find_last_not_of('0') + 1);
  return number.ends_with('.') ? number.substr(0, number.size() - 1) : number;
}

std::string fully_padded(std::string_view number) {
  std::string padded(number);
  if (padded.find('.') == std::string::npos) padded += '.';
  padded.resize(std::max(padded.size(), padded.find('.') + 1 + kPaddedPlaces), '0');
  return padded;
}

NumberTexts number_texts(const NumberSet& set, WorkMeter& work) {
  const std::span<const CommonNumbers> common = common_numbers();
  const auto known = std::ranges::find(common, set, &CommonNumbers::set);
  return known != common.end() ? NumberTexts{known->texts} : make_texts(set, work);
}

}  // namespace maskwright::grammar
