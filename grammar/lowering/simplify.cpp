// Keeps a shape's alternatives few. It drops those that are provably empty, and those that another
// one covers: "an object with a and b" adds nothing beside "an object with a". If too many are
// still left, it drops the last ones and records the loss, which is reported as a narrowing.
//
// The proofs here may miss a case, but are never wrong. An alternative that they miss is only
// redundant, or is removed when the grammar is pruned. Comparing the pairs is quadratic in the
// alternatives.
#include <algorithm>

#include "grammar/lowering/lowering.h"

namespace maskwright::grammar {
namespace {

/// Proofs look at children only while the stack is this shallow.
constexpr std::size_t kDeepestProof = 64;

/// How many alternatives a value may keep. It falls as the work runs out, since a narrowed schema
/// is of more use than a refused one.
std::size_t affordable_alternatives(const WorkMeter& work) {
  const std::size_t halvings = work.spent() / (limits::kWork.most / 16);
  return std::max<std::size_t>(limits::kAlternatives >> std::min<std::size_t>(2 * halvings, 16), 2);
}

/// A signature of the keys that an alternative requires and forbids. One alternative can cover
/// another only if its bits are a subset of the other's, which settles most pairs at once.
std::uint64_t marks_of(const ObjectShape& object) {
  std::uint64_t marks = 0;
  for (const ObjectShape::Member& member : object.members) {
    const std::uint64_t bit = std::uint64_t{1} << (member.name % 32U);
    marks |= (member.required ? bit : 0) | (member.value == kNothing ? bit << 32U : 0);
  }
  return marks;
}

std::uint64_t marks_of(const ArrayShape& /*array*/) { return 0; }

template <class T, class Covers>
void drop_covered(std::vector<T>& alternatives, Covers covers, WorkMeter& work) {
  struct Marked {
    std::uint64_t marks;
    T* alternative;
  };
  const auto is_within = [&](Marked narrow, Marked wide) {
    return (wide.marks & ~narrow.marks) == 0 && covers(*wide.alternative, *narrow.alternative);
  };
  std::vector<Marked> kept;
  for (T& alternative : alternatives) {
    const Marked candidate{marks_of(alternative), &alternative};
    work.spend(4 * std::min(kept.size(), limits::kAlternatives));
    if (kept.size() <= limits::kAlternatives) {
      if (std::ranges::any_of(kept, [&](Marked wide) { return is_within(candidate, wide); }))
        continue;
      std::erase_if(kept, [&](Marked narrow) { return is_within(narrow, candidate); });
    }
    kept.push_back(candidate);
  }
  if (kept.size() == alternatives.size()) return;
  std::vector<T> rest;
  rest.reserve(kept.size());
  for (const Marked marked : kept) rest.push_back(std::move(*marked.alternative));
  alternatives = std::move(rest);
}

}  // namespace

bool Lowering::is_surely_empty(ConjunctionId id) {
  if (id == kAnything || id == kNothing) return id == kNothing;
  if (id >= lowered_.size()) lowered_.resize(id + 1);
  Lowered& lowered = lowered_[id];
  if (lowered.is_surely_empty) return *lowered.is_surely_empty;
  if (lowered.stage == Lowered::Stage::kInProgress || applying_.size() > kDeepestProof)
    return false;
  applying_.push_back(kTrueSchema);  // Counts towards the depth.
  shape(id);
  lowered.is_surely_empty = false;  // The answer for a recursive proof that comes back here.
  const auto is_empty = [&](const auto& container) { return is_surely_empty(container); };
  const Shape& lowest = lowered.shape;
  lowered.is_surely_empty = (lowest.types() & ~(types::kArray | types::kObject)) == 0 &&
                            lowest.losses.empty() && std::ranges::all_of(lowest.arrays, is_empty) &&
                            std::ranges::all_of(lowest.objects, is_empty);
  applying_.pop_back();
  return *lowered.is_surely_empty;
}

void Lowering::drop_empty(Shape& shape) {
  const auto is_empty = [&](const auto& container) { return is_surely_empty(container); };
  std::erase_if(shape.arrays, is_empty);
  std::erase_if(shape.objects, is_empty);
}

void Lowering::give_up(Shape& shape, std::string_view reason) {
  drop_empty(shape);
  if (!shape.take(types::kAll).is_empty()) shape.lose({source_, reason});
}

bool Lowering::covers(const ObjectShape& wide, const ObjectShape& narrow) const {
  if (wide.declared != narrow.declared || (wide.count & narrow.count) != narrow.count) return false;
  if (wide.declaration != narrow.declaration || wide.rules != narrow.rules) return false;
  if (wide.members.size() > narrow.members.size() || wide.needs.size() > narrow.needs.size())
    return false;
  auto next = wide.members.begin();
  for (const ObjectShape::Member& member : narrow.members) {
    work_.spend(1);
    if (next != wide.members.end() && next->name == member.name) {
      if (next->rank != member.rank || (next->required && !member.required)) return false;
      if ((next->is_demanded && !member.is_demanded) || (member.is_declared && !next->is_declared))
        return false;
      if (!conjunctions_.implies(member.value, next++->value)) return false;
    } else if (member.value != kNothing) {
      const auto allows = [&](const ObjectShape::Region& region) {
        return (region.is_declared || !member.is_declared) &&
               conjunctions_.implies(member.value, region.value) &&
               region.keys.contains(graph_.names[member.name]);
      };
      if (std::ranges::none_of(wide.regions, allows) || !wide.required_regions.empty())
        return false;
    }
  }
  const auto is_shared = [&](const ObjectShape::Need& need) {
    return std::ranges::find(narrow.needs, need) != narrow.needs.end();
  };
  return next == wide.members.end() && wide.regions == narrow.regions &&
         std::ranges::all_of(wide.needs, is_shared) &&
         (wide.required_regions.empty() || wide.required_regions == narrow.required_regions) &&
         wide.evaluations == narrow.evaluations;
}

void Lowering::simplify(Shape& shape, std::size_t allowance) {
  if (shape.arrays.size() > 1 || shape.objects.size() > 1) {
    drop_empty(shape);
    drop_covered(shape.arrays, std::equal_to(), work_);
    drop_covered(
        shape.objects, [&](const auto& wide, const auto& narrow) { return covers(wide, narrow); },
        work_);
  }
  allowance = std::max(allowance, affordable_alternatives(work_));
  const auto cut = [&](auto& alternatives) {
    if (alternatives.size() <= allowance) return;
    alternatives.resize(allowance);
    shape.lose({source_, "there are too many alternatives to keep them all"});
  };
  cut(shape.arrays);
  cut(shape.objects);
}

}  // namespace maskwright::grammar
