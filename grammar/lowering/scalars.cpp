// Lowers the keywords about numbers and strings. A shape holds these as listed values, from `enum`
// and `const`, and as sets. Listed values are filtered one by one, so `"minimum": 2` turns 1, 2 and
// 3 into 2 and 3. Sets are intersected with the keyword's set, or to fail the keyword, have it
// subtracted.
#include <algorithm>

#include "grammar/lowering/lowering.h"

namespace maskwright::grammar {
namespace {

void spend_on_dividing(const Decimal& number, std::span<const Decimal> steps, WorkMeter& work) {
  for (const Decimal& step : steps) work.spend(number.work_to_divide(step));
}

bool is_in(const NumberSet& set, const Decimal& number, WorkMeter& work) {
  work.spend(4);
  spend_on_dividing(number, set.multiple_of, work);
  spend_on_dividing(number, set.not_multiple_of, work);
  return set.contains(number);
}

bool is_in(const TextSet& set, std::string_view text, WorkMeter& work) {
  work.spend(4 + text.size());
  return set.contains(text);
}

template <class Sets, class Value>
bool is_in_any(const Sets& sets, const Value& value, WorkMeter& work) {
  return std::ranges::any_of(sets, [&](const auto& set) { return is_in(set, value, work); });
}

/// An integer is written plainly: as `2`, even if the schema wrote `2.0`.
void forget_spelling(NumberValue& number) { number.written = {}; }

std::vector<NumberSet> intersections(const std::vector<NumberSet>& sets,
                                     std::span<const NumberSet> parts, WorkMeter& work) {
  work.spend(20 * sets.size() * parts.size());
  std::vector<NumberSet> result;
  for (const NumberSet& set : sets) {
    for (const NumberSet& part : parts) {
      NumberSet both = set;
      both.intersect(part);
      for (const Decimal& step : both.multiple_of)
        spend_on_dividing(step, both.not_multiple_of, work);
      if (!both.is_plainly_empty()) result.push_back(std::move(both));
    }
  }
  return result;
}

constexpr std::string_view kDoubtful =
    "rare spellings that validators disagree on, such as leap seconds, are not generated";

bool holds_doubtful_value(const Shape& shape, const Strings& strings) {
  return strings.doubtful != nullptr &&
         std::ranges::any_of(shape.string_values, [&](std::string_view text) {
           return strings.doubtful->contains(text) && !strings.set.contains(text);
         });
}

std::vector<NumberSet> gaps_between(const std::vector<NumberValue>& numbers) {
  std::vector<NumberSet> gaps(1);
  for (const NumberValue& number : numbers) {
    gaps.back().upper = NumberBound{number.value, true};
    gaps.push_back({.lower = gaps.back().upper});
  }
  return gaps;
}

}  // namespace

void Lowering::require(Shape& shape, const Numbers& numbers, Role /*role*/) {
  std::erase_if(shape.number_values,
                [&](const NumberValue& n) { return !is_in(numbers.set, n.value, work_); });
  if (numbers.set.is_integer) {
    std::ranges::for_each(shape.number_values, forget_spelling);
    sort_unique(shape.number_values);
  }
  shape.number_sets = intersections(shape.number_sets, {&numbers.set, 1}, work_);
}

Shape Lowering::violating(Shape shape, const Numbers& numbers) {
  Shape result = shape.take(types::kNumber);
  std::erase_if(result.number_values,
                [&](const NumberValue& n) { return is_in(numbers.set, n.value, work_); });
  result.number_sets = intersections(result.number_sets, numbers.set.complement(), work_);
  return result;
}

void Lowering::require(Shape& shape, const Strings& strings, Role /*role*/) {
  if ((shape.types() & types::kString) == 0) return;
  if (holds_doubtful_value(shape, strings)) shape.lose({source_, kDoubtful});
  const std::size_t dropped = std::erase_if(
      shape.string_values, [&](std::string_view text) { return !is_in(strings.set, text, work_); });
  if (!strings.narrowing.empty() && (dropped > 0 || !shape.string_sets.empty())) {
    shape.lose({source_, strings.narrowing});
  }
  for (const TextSet& set : std::exchange(shape.string_sets, {})) {
    if (std::optional<TextSet> both = common(set, strings.set))
      shape.string_sets.push_back(*std::move(both));
  }
}

Shape Lowering::violating(Shape shape, const Strings& strings) {
  Shape result = shape.take(types::kString);
  std::erase_if(result.string_values,
                [&](std::string_view text) { return is_in(strings.set, text, work_); });
  TextSet allowed = strings.set;
  if (const std::uint32_t most = allowed.length.max;
      most != kUnbounded && most >= limits::kCounted) {
    const auto can_be_longer = [&](const TextSet& set) {
      return std::min(set.length.max, set.dfa->longest(Dfa::kStart)) > most;
    };
    if (std::ranges::any_of(result.string_sets, can_be_longer))
      result.lose({source_, kTooLongJustToFail});
    allowed.length.max = kUnbounded;
  }
  result.string_sets = outside(result.string_sets, allowed);
  // A narrowed set is only a part of what the keyword allows, so a string outside it might still be
  // valid. None can be trusted to fail the keyword.
  if (!strings.narrowing.empty() && strings.doubtful == nullptr && !result.is_empty()) {
    return {.losses = {{source_, "strings that must fail this keyword are not generated"}}};
  }
  if (strings.doubtful == nullptr) return result;
  const auto is_concerned = [&](const TextSet& set) {
    return common(set, *strings.doubtful).has_value();
  };
  if (holds_doubtful_value(result, strings) ||
      std::ranges::any_of(result.string_sets, is_concerned)) {
    result = violating(std::move(result), Strings{*strings.doubtful});
    result.lose({source_, kDoubtful});
  }
  return result;
}

Shape Lowering::scalars_among(const Shape& shape, const Values& values) {
  Shape result{static_cast<TypeSet>(shape.keywords & values.keywords)};
  work_.spend(shape.weight() + 4 * (values.numbers.size() + values.strings.size()));
  for (NumberValue number : values.numbers) {
    const auto listed =
        std::ranges::lower_bound(shape.number_values, number.value, {}, &NumberValue::value);
    if (listed != shape.number_values.end() && listed->value == number.value) {
      result.number_values.push_back(*listed);
    } else if (is_in_any(shape.number_sets, number.value, work_)) {
      if (std::ranges::any_of(shape.number_sets, &NumberSet::is_integer)) forget_spelling(number);
      result.number_values.push_back(std::move(number));
    }
  }
  sort_unique(result.number_values);
  for (const std::string_view text : values.strings) {
    if (std::ranges::binary_search(shape.string_values, text) ||
        is_in_any(shape.string_sets, text, work_)) {
      result.string_values.push_back(text);
    }
  }
  return result;
}

void Lowering::remove_scalars(Shape& shape, const Values& values) {
  shape.take(values.keywords);
  std::erase_if(shape.number_values, [&](const NumberValue& number) {
    return std::ranges::binary_search(values.numbers, number.value, {}, &NumberValue::value);
  });
  std::erase_if(shape.string_values, [&](std::string_view text) {
    return std::ranges::binary_search(values.strings, text);
  });
  if (!shape.number_sets.empty()) {
    shape.number_sets = intersections(shape.number_sets, gaps_between(values.numbers), work_);
  }
  if (shape.string_sets.empty() || values.strings.empty()) return;
  const auto [listed, is_new] = listed_strings_.try_emplace(&values);
  if (is_new) listed->second.dfa = one_of(values.strings, work_);
  shape.string_sets = outside(shape.string_sets, listed->second);
}

// Results are remembered so that equal sets share one automaton, and so compare equal.

std::optional<TextSet> Lowering::common(const TextSet& a, const TextSet& b) {
  work_.spend(20);
  const auto [entry, is_new] = intersections_.try_emplace({a, b});
  if (is_new) {
    TextSet both = intersection(a, b, work_);
    if (!both.is_empty(work_)) entry->second = std::move(both);
  }
  return entry->second;
}

const std::vector<TextSet>& Lowering::outside(const TextSet& a, const TextSet& b) {
  work_.spend(20);
  const auto [entry, is_new] = differences_.try_emplace({a, b});
  if (is_new) entry->second = common(a, b) ? difference(a, b, work_) : std::vector{a};
  return entry->second;
}

std::vector<TextSet> Lowering::outside(const std::vector<TextSet>& sets, const TextSet& b) {
  std::vector<TextSet> result;
  for (const TextSet& set : sets) std::ranges::copy(outside(set, b), std::back_inserter(result));
  return result;
}

std::vector<TextSet> Lowering::disjoint_strings(const Shape& shape) {
  std::vector<TextSet> sets = shape.string_sets;
  if (!shape.string_values.empty()) sets.push_back({one_of(shape.string_values, work_)});
  std::vector<TextSet> result;
  for (const TextSet& set : sets) {
    result = outside(result, set);
    result.push_back(set);
  }
  return result;
}

}  // namespace maskwright::grammar
