#include "grammar/lowering/shape.h"

#include <algorithm>
#include <iterator>
#include <utility>

namespace maskwright::grammar {
namespace {

template <class T>
void append(std::vector<T>& to, std::vector<T>& from) {
  to.insert(to.end(), std::make_move_iterator(from.begin()), std::make_move_iterator(from.end()));
}

template <class T>
void merge_sorted(std::vector<T>& to, std::vector<T>& from) {
  if (from.empty()) return;
  const std::ptrdiff_t middle = std::ssize(to);
  append(to, from);
  std::inplace_merge(to.begin(), to.begin() + middle, to.end());
  to.erase(std::unique(to.begin(), to.end()), to.end());
}

template <class T>
void append_new(std::vector<T>& to, std::vector<T>& from) {
  for (T& item : from) {
    if (std::ranges::find(to, item) == to.end()) to.push_back(std::move(item));
  }
}

}  // namespace

Shape Shape::everything(TypeSet of_types) {
  Shape shape{static_cast<TypeSet>(of_types & types::kKeywords)};
  if ((of_types & types::kNumber) != 0) shape.number_sets.emplace_back();
  if ((of_types & types::kString) != 0) shape.string_sets.emplace_back();
  if ((of_types & types::kArray) != 0) shape.arrays.emplace_back();
  if ((of_types & types::kObject) != 0) shape.objects.emplace_back();
  return shape;
}

TypeSet Shape::types() const {
  TypeSet present = keywords;
  if (!number_values.empty() || !number_sets.empty()) present |= types::kNumber;
  if (!string_values.empty() || !string_sets.empty()) present |= types::kString;
  if (!arrays.empty()) present |= types::kArray;
  if (!objects.empty()) present |= types::kObject;
  return present;
}

std::size_t Shape::weight() const {
  std::size_t total = 10 + 2 * number_values.size() + string_values.size() +
                      10 * (number_sets.size() + string_sets.size() + arrays.size());
  for (const ArrayShape& array : arrays) total += array.prefix.size();
  for (const ObjectShape& object : objects) {
    total += 20 + object.members.size() + object.rules.size() +
             4 * (object.regions.size() + object.needs.size());
  }
  return total;
}

Shape Shape::take(TypeSet of_types) {
  Shape taken{static_cast<TypeSet>(keywords & of_types)};
  keywords ^= taken.keywords;
  if ((of_types & types::kNumber) != 0) {
    taken.number_values.swap(number_values);
    taken.number_sets.swap(number_sets);
  }
  if ((of_types & types::kString) != 0) {
    taken.string_values.swap(string_values);
    taken.string_sets.swap(string_sets);
  }
  if ((of_types & types::kArray) != 0) taken.arrays.swap(arrays);
  if ((of_types & types::kObject) != 0) taken.objects.swap(objects);
  return taken;
}

std::vector<Shape> Shape::take_parts() {
  std::vector<Shape> parts;
  const auto split = [&](auto alternatives) {
    for (auto& alternative : this->*alternatives) {
      (parts.emplace_back().*alternatives).push_back(std::move(alternative));
    }
    (this->*alternatives).clear();
  };
  split(&Shape::number_sets);
  split(&Shape::string_sets);
  split(&Shape::arrays);
  split(&Shape::objects);
  if (!is_empty()) parts.push_back(take(types::kAll));  // The listed values.
  return parts;
}

void Shape::unite(Shape other) {
  keywords |= other.keywords;
  merge_sorted(number_values, other.number_values);
  merge_sorted(string_values, other.string_values);
  merge_sorted(losses, other.losses);
  append_new(number_sets, other.number_sets);
  append_new(string_sets, other.string_sets);
  append(arrays, other.arrays);
  append(objects, other.objects);
}

void Shape::lose(Loss loss) { unite({.losses = {loss}}); }

}  // namespace maskwright::grammar
