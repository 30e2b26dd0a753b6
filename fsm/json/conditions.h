// Tracks an object's progress through its conditions (grammar/values/conditions.h).
//
// Take the condition: if `kind` is "a", then `x` is required. The value of `kind` is read as
// several nodes at once, with a branch for each: "a", not "a", and any valid value. Each node that
// the value matches is recorded as a fact. From then on the tests about `kind` are settled, and so
// are those about a member that the key order has passed. The other tests, such as that `x` is
// present, can still be met, at the price of writing their member.
//
// Invariant: a key is offered only if the circuit can be met after it. Each question takes one pass
// over the circuit.
#pragma once

#include <cstdint>
#include <vector>

#include "fsm/json/arena.h"
#include "fsm/json/object_progress.h"

namespace maskwright::fsm {

using FactId = std::uint32_t;
inline constexpr FactId kNoFacts = grammar::kNone;

/// An entry in a list: the member with this name has a value of this node.
struct Fact {
  std::uint32_t name = grammar::kNone;
  grammar::NodeId value = grammar::kNone;
  FactId earlier = kNoFacts;
};

/// The facts of one object.
struct Facts {
  const Arena<Fact>* all = nullptr;
  FactId last = kNoFacts;
};

class ConditionProgress {
 public:
  using Price = grammar::Circuit::Price;

  /// `rule` has conditions, and `place` is that of its ObjectProgress.
  ConditionProgress(const ObjectRule& rule, Facts facts, std::uint32_t place);

  /// The least price of meeting the circuit. `price_of(member, value)` is the price of a member
  /// that must still come. `pending` is one more fact, unless its name is kNone.
  template <class PriceOf>
  Price least_price(const Fact& pending, PriceOf price_of) const;

  bool can_be_met(const Fact& pending = {}) const {
    return least_price(pending, [](std::uint32_t, grammar::NodeId) { return 0; }) == 0;
  }
  /// Whether the object may close.
  bool is_met() const {
    return least_price({}, [](std::uint32_t, grammar::NodeId) { return 1; }) == 0;
  }
  /// Whether the conditions can still be met after some value of the member with this name. `place`
  /// is already past that member.
  bool admits(std::uint32_t name) const;

 private:
  const ObjectRule& rule_;
  std::uint32_t place_;
  std::vector<Fact> facts_;                // Grouped by name.
  std::vector<std::uint32_t> first_fact_;  // For each name, or kNone.
};

template <class PriceOf>
ConditionProgress::Price ConditionProgress::least_price(const Fact& pending,
                                                        PriceOf price_of) const {
  constexpr Price kImpossible = grammar::Circuit::kImpossible;
  return rule_.conditions.least_price([&](const grammar::Conditions::Test& test) -> Price {
    const auto meets = [&](const Fact& fact) {
      return test.value == fact.value || test.value == test.any_value;
    };
    if (test.name == pending.name) return meets(pending) ? 0 : kImpossible;
    if (std::size_t i = first_fact_[test.name]; i != grammar::kNone) {
      for (; i < facts_.size() && facts_[i].name == test.name; ++i) {
        if (meets(facts_[i])) return 0;
      }
      return kImpossible;
    }
    if (!test.required) return 0;
    const std::uint32_t member = rule_.member_of_name[test.name];
    if (test.value == grammar::kNone || member < place_) return kImpossible;
    return std::min<Price>(price_of(member, test.value), kImpossible);
  });
}

}  // namespace maskwright::fsm
