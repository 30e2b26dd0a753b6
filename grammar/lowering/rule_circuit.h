// Compiles an object's rules (rules.cpp) to a circuit in which no two inputs of an "all" gate are
// about the same key. grammar/values/conditions.h says why that matters.
#pragma once

#include <optional>
#include <vector>

#include "grammar/lowering/lowering.h"
#include "grammar/values/conditions.h"

namespace maskwright::grammar {

struct RuleCircuit {
  /// As Conditions::Test. `value` is a subset of the values that the member can have.
  struct Test {
    NameId key;
    ConjunctionId value;
    bool required;

    auto operator<=>(const Test&) const = default;
  };

  std::vector<Test> tests;
  Circuit circuit;
};

/// Nothing if the circuit would be too large, if the object's bounds on its number of keys are
/// beyond a circuit, or if it requires a key that has no name.
std::optional<RuleCircuit> rule_circuit(const ObjectShape& object, Lowering& lowering,
                                        WorkMeter& work);

}  // namespace maskwright::grammar
