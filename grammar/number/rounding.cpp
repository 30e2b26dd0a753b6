#include "grammar/number/rounding.h"

#include <algorithm>
#include <array>
#include <string>

#include "grammar/regex/regex.h"

namespace maskwright::grammar {
namespace {

constexpr std::uint32_t kKeptDigits = 15;
/// Counting significant digits multiplies an automaton's states by about 30. So an automaton larger
/// than this limits the length of the text instead.
constexpr std::uint32_t kMostStatesToMultiply = 500;

/// The unsigned numbers that a double keeps.
constexpr const char* kKept =
    R"((?:[1-8]\d{15}|\d{1,15})(?:\.0+)?|0\.0*\d{1,15}0*|(?=[\d.]{1,16}0*$)\d{1,15}\.\d+)";

DfaPtr signed_numbers(const std::string& pattern, WorkMeter& work) {
  return minimized(*compile_regex("-?(?:" + pattern + ")", Anchoring::kWhole, work).dfa, work);
}

const DfaPtr& kept_numbers() {
  static const DfaPtr dfa = [] {
    WorkMeter work;
    return signed_numbers(kKept, work);
  }();
  return dfa;
}

/// The numbers that a double keeps, and also those that are plainly no multiple of 10^-places:
/// among their first 15 digits, those past that many decimal places are neither all 0 nor all 9.
DfaPtr kept_or_far_from_multiples(int places, WorkMeter& work) {
  const auto compile = [](int after, WorkMeter& meter) {
    return signed_numbers(std::string(kKept) + R"(|(?:0\.0*\d{0,13}|[\d.]{0,14})(?<=\.\d{)" +
                              std::to_string(after) + R"(,})(?:[1-8]|09|90)\d*)",
                          meter);
  };
  if (places > 0) return compile(places, work);
  static const DfaPtr far_from_integers = [&] {
    WorkMeter once;
    return compile(0, once);
  }();
  return far_from_integers;
}

bool has_multiples_that_round_to_others(const Decimal& step, bool is_integer) {
  static const Decimal power_of_two("4503599627370496");  // 2^52
  static const Decimal one("1");
  if (step.digits() == "1" && step.exponent() <= 0) return true;
  if (step.is_integer()) return power_of_two.is_multiple_of(step);
  static const std::array halves{Decimal("0.5"), Decimal("0.25"), Decimal("0.125"),
                                 Decimal("0.0625")};
  return is_integer ? one.is_multiple_of(step) : std::ranges::count(halves, step) > 0;
}

}  // namespace

TextSet unchanged_by_rounding(TextSet texts, const NumberSet& set, WorkMeter& work) {
  const bool has_safe_steps = std::ranges::all_of(set.multiple_of, [&](const Decimal& step) {
    return has_multiples_that_round_to_others(step, set.is_integer);
  });
  if ((has_safe_steps && set.not_multiple_of.empty()) || texts.dfa->is_empty()) return texts;
  if (texts.dfa->longest(Dfa::kStart) <= kKeptDigits) return texts;
  if (texts.dfa->size() > kMostStatesToMultiply) {
    texts.length.max = kKeptDigits;
    return texts;
  }
  int places = 0;
  for (const Decimal& step : set.not_multiple_of) places = std::max(places, -step.exponent());
  texts.dfa = intersection(
      texts.dfa, has_safe_steps ? kept_or_far_from_multiples(places, work) : kept_numbers(), work);
  return texts;
}

}  // namespace maskwright::grammar
