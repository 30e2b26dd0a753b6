// Arrays: a prefix, the rest, bounds on the count, and tallies for `contains`.
#include <algorithm>

#include "grammar/lowering/lowering.h"

namespace maskwright::grammar {

void Lowering::require_from(ArrayShape& array, std::size_t from, Conjunct conjunct) {
  if (array.prefix.size() < from) array.prefix.resize(from, array.rest);
  for (ConjunctionId& item : std::span(array.prefix).subspan(from)) item = with(item, conjunct);
  array.rest = with(array.rest, conjunct);
}

void Lowering::add_tally(ArrayShape& array, ArrayShape::Tally tally) {
  if (tally.count == CountRange{0, 0}) {
    require_from(array, tally.from, tally.match.negated());
  } else if (tally.count != CountRange{}) {
    if (tally.count.min > 0)
      array.count.min = std::max(array.count.min, tally.from + tally.count.min);
    array.tallies.push_back(tally);
    sort_unique(array.tallies);
  }
}

void Lowering::require(Shape& shape, const Items& items, Role role) {
  for (ArrayShape& array : shape.arrays) {
    require_from(array, items.prefix.size(), {items.rest.value_or(kTrueSchema), role});
    for (std::size_t i = 0; i < items.prefix.size(); ++i) {
      array.prefix[i] = with(array.prefix[i], {items.prefix[i], role});
    }
  }
}

Shape Lowering::violating(Shape shape, const Items& items) {
  Shape result;
  const auto size = static_cast<std::uint32_t>(items.prefix.size());
  for (ArrayShape& array : shape.arrays) {
    if (array.prefix.size() < size) array.prefix.resize(size, array.rest);
    for (std::uint32_t i = 0; i < size; ++i) {
      work_.spend(size);
      ArrayShape& bad_item = result.arrays.emplace_back(array);
      bad_item.prefix[i] = with(array.prefix[i], {items.prefix[i], Role::kFails});
      bad_item.count.min = std::max(array.count.min, i + 1);
    }
    const Conjunct bad{items.rest.value_or(kTrueSchema), Role::kFails};
    if (with(kAnything, bad) == kNothing) continue;
    ArrayShape& bad_rest = result.arrays.emplace_back(array);
    bad_rest.count.min = std::max(array.count.min, size + 1);
    if (with(kAnything, bad) != kAnything) add_tally(bad_rest, {size, bad, {1, kUnbounded}});
  }
  return result;
}

void Lowering::require(Shape& shape, const ItemCount& count, Role /*role*/) {
  for (ArrayShape& array : shape.arrays) array.count = array.count & count.count;
}

Shape Lowering::violating(const Shape& shape, const ItemCount& count) {
  Shape result;
  for (const CountRange other : count.count.complement()) {
    Shape part = copy({.arrays = shape.arrays});
    require(part, ItemCount{other}, Role::kHolds);
    if (other.min > limits::kCounted) give_up(part, kTooLongJustToFail);
    result.unite(std::move(part));
  }
  return result;
}

void Lowering::require(Shape& shape, const UniqueItems& /*unique*/, Role /*role*/) {
  for (ArrayShape& array : shape.arrays) array.is_unique = true;
}

Shape Lowering::violating(const Shape& shape, const UniqueItems& /*unique*/) {
  const auto may_repeat = [&](const ArrayShape& array) {
    return !array.is_unique && array.count.max > 1 && !is_surely_empty(array.item(1));
  };
  if (std::ranges::none_of(shape.arrays, may_repeat)) return {};
  return {.losses = {
              {source_, "arrays are not generated with a repeated item just to fail uniqueItems"}}};
}

void Lowering::require(Shape& shape, const Contains& contains, Role /*role*/) {
  for (ArrayShape& array : shape.arrays)
    add_tally(array, {0, {contains.schema, Role::kHolds}, contains.count});
}

Shape Lowering::violating(const Shape& shape, const Contains& contains) {
  Shape result;
  for (const CountRange other : contains.count.complement()) {
    Shape part = copy({.arrays = shape.arrays});
    require(part, Contains{contains.schema, other, false}, Role::kHolds);
    if (other.min > limits::kCounted) give_up(part, kTooLongJustToFail);
    result.unite(std::move(part));
  }
  return result;
}

bool Lowering::is_surely_empty(const ArrayShape& array) {
  if (array.count.is_empty()) return true;
  for (std::size_t i = 0; i < std::min<std::size_t>(array.count.min, array.prefix.size() + 1);
       ++i) {
    if (is_surely_empty(array.item(i))) return true;
  }
  return std::ranges::any_of(array.tallies, [&](const ArrayShape::Tally& tally) {
    if (tally.count.is_empty() || tally.count.min == 0) return tally.count.is_empty();
    for (std::size_t i = tally.from; i <= std::max<std::size_t>(tally.from, array.prefix.size());
         ++i) {
      if (!is_surely_empty(with(array.item(i), tally.match))) return false;
    }
    return true;
  });
}

}  // namespace maskwright::grammar
