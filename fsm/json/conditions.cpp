#include "fsm/json/conditions.h"

#include <algorithm>

namespace maskwright::fsm {

ConditionProgress::ConditionProgress(const ObjectRule& rule, Facts facts, std::uint32_t place)
    : rule_(rule), place_(place), first_fact_(rule.names.size(), grammar::kNone) {
  // The facts about one member are neighbours in the list.
  for (FactId id = facts.last; id != kNoFacts; id = facts_.back().earlier) {
    const Fact& fact = facts_.emplace_back((*facts.all)[id]);
    first_fact_[fact.name] =
        std::min(first_fact_[fact.name], static_cast<std::uint32_t>(facts_.size() - 1));
  }
}

bool ConditionProgress::admits(std::uint32_t name) const {
  if (!rule_.conditions.is_about(name)) return can_be_met();
  return std::ranges::any_of(rule_.conditions.values_of_name[name],
                             [&](grammar::NodeId value) { return can_be_met({name, value}); });
}

}  // namespace maskwright::fsm
