// A fast proof that two branches of a `oneOf` are disjoint. ("Tag" here means a discriminator, and
// not a structural tag.)
//
// Most large unions list values, or are objects that each require listed values under one key, as
// in `"kind": {"const": "cat"}`. Such a branch's tag is that key and the hashes of those values.
// Two branches whose tags have the same key and share no hash share no value. That takes one
// comparison, where the general proof refines each branch by every other.
//
// A hash collision only means that the general proof is used.
#include <algorithm>
#include <functional>

#include "grammar/lowering/lowering.h"

namespace maskwright::grammar {
namespace {

/// Sorted. Empty unless the shape is exactly some listed numbers and strings.
std::vector<std::size_t> hashes_of_listed(const Shape& shape) {
  const bool is_listed = (shape.types() & ~(types::kNumber | types::kString)) == 0 &&
                         shape.number_sets.empty() && shape.string_sets.empty();
  if (!is_listed || !shape.losses.empty()) return {};
  const std::hash<std::string_view> hash;
  std::vector<std::size_t> hashes;
  hashes.reserve(shape.number_values.size() + shape.string_values.size());
  for (const NumberValue& number : shape.number_values)
    hashes.push_back(hash(number.value.to_string()));
  for (const std::string_view text : shape.string_values) hashes.push_back(hash(text));
  std::ranges::sort(hashes);
  return hashes;
}

}  // namespace

/// Looks only at children that drop_empty() has lowered.
Lowering::Tag Lowering::tag_of(const Shape& shape) {
  if (shape.types() != types::kObject) {
    work_.spend(shape.weight());
    return {std::nullopt, hashes_of_listed(shape)};
  }
  if (shape.objects.size() > 1 || !shape.losses.empty()) return {};
  for (const ObjectShape::Member& member : shape.objects[0].members) {
    if (!member.required || member.value >= lowered_.size()) continue;
    const Lowered& value = lowered_[member.value];
    if (value.stage != Lowered::Stage::kDone) continue;
    work_.spend(value.shape.weight());
    if (Tag tag{member.name, hashes_of_listed(value.shape)}; !tag.hashes.empty()) return tag;
  }
  return {};
}

bool Lowering::are_apart(const Tag& a, const Tag& b) {
  work_.spend(1);
  if (a.key != b.key || a.hashes.empty() || b.hashes.empty()) return false;
  work_.spend(a.hashes.size());
  return std::ranges::none_of(
      a.hashes, [&](std::size_t hash) { return std::ranges::binary_search(b.hashes, hash); });
}

}  // namespace maskwright::grammar
