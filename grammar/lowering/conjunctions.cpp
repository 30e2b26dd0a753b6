#include "grammar/lowering/conjunctions.h"

#include <algorithm>

namespace maskwright::grammar {
namespace {

std::uint32_t pack(Conjunct conjunct) {
  return 4 * conjunct.schema + static_cast<std::uint32_t>(conjunct.role);
}
Conjunct unpack(std::uint32_t packed) { return {packed / 4, static_cast<Role>(packed % 4)}; }

}  // namespace

Conjunctions::Conjunctions(const SchemaGraph& graph, WorkMeter& work) : graph_(graph), work_(work) {
  lists_.intern({});
  lists_.intern(std::array{pack({kFalseSchema, Role::kHolds})});
}

SchemaId Conjunctions::representative(SchemaId id) {
  for (std::size_t hops = 0; hops < limits::kSchemaDepth.most; ++hops) {
    const Schema& schema = graph_.schemas[id];
    if (schema.direct.size() + schema.applied.size() > 1) break;
    if (schema.direct.size() == 1) {
      const auto* only = std::get_if<Types>(&schema.direct[0].body);
      if (only == nullptr) break;
      if (only->types == 0) return kFalseSchema;
      SchemaId& first = only_type_[2 * only->types + (only->integers_only ? 1 : 0)];
      if (first == kTrueSchema) first = id;
      return first;
    }
    if (schema.applied.empty()) return kTrueSchema;
    const auto* all = std::get_if<AllOf>(&schema.applied[0].body);
    if (all == nullptr || all->schemas.size() != 1) break;
    id = all->schemas[0];
  }
  return id;
}

ConjunctionId Conjunctions::with(ConjunctionId id, Conjunct conjunct) {
  conjunct.schema = representative(conjunct.schema);
  const bool fails = conjunct.role == Role::kFails;
  if (conjunct.schema == (fails ? kFalseSchema : kTrueSchema)) return id;
  if (id == kNothing || conjunct.schema == (fails ? kTrueSchema : kFalseSchema)) return kNothing;
  // What a child evaluates is no concern of its parent.
  if (conjunct.role == Role::kEvaluates) conjunct.role = Role::kHolds;

  scratch_.clear();
  work_.spend(4 + lists_[id].size());
  for (const std::uint32_t packed : lists_[id]) {
    const Conjunct present = unpack(packed);
    if (present.schema != conjunct.schema) {
      scratch_.push_back(packed);
    } else if ((present.role == Role::kFails) != fails) {
      return kNothing;
    } else if (present.role <= conjunct.role) {
      return id;
    }
  }
  scratch_.push_back(pack(conjunct));
  limits::kValueSets.check(lists_.size());
  return lists_.intern(scratch_);
}

ConjunctionId Conjunctions::both(ConjunctionId a, ConjunctionId b) {
  for (const Conjunct conjunct : conjuncts(b)) a = with(a, conjunct);
  return a;
}

std::vector<Conjunct> Conjunctions::conjuncts(ConjunctionId id) const {
  std::vector<Conjunct> result;
  std::ranges::transform(lists_[id], std::back_inserter(result), unpack);
  return result;
}

bool Conjunctions::implies(ConjunctionId narrow, ConjunctionId wide) const {
  if (narrow == wide || narrow == kNothing) return true;
  const std::span<const std::uint32_t> has = lists_[narrow];
  return std::ranges::all_of(lists_[wide], [&](std::uint32_t packed) {
    return std::ranges::find(has, packed) != has.end();
  });
}

}  // namespace maskwright::grammar
