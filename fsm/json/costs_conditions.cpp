// The cost of an object that has conditions: its required members, plus the cheapest other members
// that meet the circuit. If `x` is required where `kind` is "a", the cost after `"kind":"a"`
// includes the member `x`, and after `"kind":"b"` it does not.
//
// Writing those members in the keys' order lowers the cost by each one's own, so the cost is
// honest. A `minProperties` is priced with keys that no condition is about, as if the others did
// not count towards it. That can only overestimate.
#include <algorithm>

#include "fsm/json/costs.h"

namespace maskwright::fsm {

static_assert(grammar::Circuit::kImpossible == kUnaffordable);

Cost Costs::conditional_rest(const ObjectState& object, const Fact& pending) const {
  const ObjectRule& rule = grammar_.objects[object.rule];
  const auto price_of = [&](std::uint32_t id, NodeId value) {
    const ObjectRule::Member& needed = rule.members[id];
    // The required members have been paid for, with their cheapest values.
    if (needed.required) return std::max<Cost>(nodes_[value] - nodes_[needed.value], 0);
    return objects_[object.rule].leads[id].after_comma + member_value(value);
  };
  spend(object.meter, rule.conditions.circuit.inputs.size());
  const ConditionProgress conditions(rule, object.facts, object.progress.place);
  return object.required_cost + conditions.least_price(pending, price_of) +
         keys_for_minimum(object) + line_break_ + 1;
}

Cost Costs::object_from_value(const ObjectState& after, std::uint32_t member) const {
  const ObjectRule& rule = grammar_.objects[after.rule];
  const std::uint32_t name = rule.members[member].name;
  if (!rule.conditions.is_about(name))
    return member_value(rule.members[member].value) + object_rest(after);
  Cost best = kUnaffordable;
  for (const NodeId value : rule.conditions.values_of_name[name])
    best = std::min(best, member_value(value) + conditional_rest(after, {name, value}));
  return best;
}

Cost Costs::conditional_from_key(const ObjectState& object) const {
  const ObjectRule& rule = grammar_.objects[object.rule];
  const Cost comma = rule.is_styled ? style_price_ : 1 + line_break_;
  if (const Cost rest = object_rest(object); rest > line_break_ + 1) return rest - comma;
  // The object could have closed here. So a key that no condition is about needs no other key after
  // it.
  Cost best = more_keys(object, 1, nullptr);
  object.progress.any_member(rule, rule.names.all(), object.count, object.used,
                             [&](std::uint32_t id, const ObjectProgress& next) {
                               const Cost key = objects_[object.rule].leads[id].alone;
                               if (key >= best || !rule.conditions.is_about(rule.members[id].name))
                                 return false;
                               ObjectState after = object;
                               after.progress = next;
                               ++after.count;
                               best = std::min(best, key + object_from_value(after, id));
                               return false;
                             });
  return best;
}

}  // namespace maskwright::fsm
