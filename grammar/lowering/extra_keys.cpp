#include "grammar/lowering/extra_keys.h"

#include <algorithm>
#include <functional>

namespace maskwright::grammar {
namespace {

bool is_silent_about_others(const ObjectShape& object) {
  return object.declaration == ObjectShape::Declaration::kProperties;
}

/// An object may have to have an undeclared key, to fail another schema that forbids those.
bool needs_an_extra_key(const ObjectShape& object) {
  return is_silent_about_others(object) &&
         !std::ranges::all_of(object.required_regions, &ObjectShape::Region::is_declared);
}

ObjectShape closed(const ObjectShape& open) {
  if (!is_silent_about_others(open)) return open;
  ObjectShape object = open;
  std::erase_if(object.regions, std::not_fn(&ObjectShape::Region::is_declared));
  std::size_t possible = object.required_regions.size();
  for (ObjectShape::Member& member : object.members) {
    if (!member.is_declared && !member.required) member.value = kNothing;
    if (member.value != kNothing) ++possible;
  }
  const bool falls_short = object.regions.empty() && possible < object.count.min;
  return falls_short ? open : object;
}

}  // namespace

std::vector<ObjectShape> without_extra_keys(std::span<const ObjectShape> objects) {
  std::vector<ObjectShape> kept;
  for (const ObjectShape& object : objects) {
    if (!needs_an_extra_key(object)) kept.push_back(closed(object));
  }
  if (kept.empty()) kept.assign(objects.begin(), objects.end());
  return kept;
}

}  // namespace maskwright::grammar
