// Compiles an object's rules to a circuit in which no "all" has a key on two of its inputs.
#pragma once

#include <optional>
#include <vector>

#include "grammar/lowering/lowering.h"
#include "grammar/values/conditions.h"

namespace maskwright::grammar {

struct RuleCircuit {
  /// As Conditions::Test. `value` is within the member's own.
  struct Test {
    NameId key;
    ConjunctionId value;
    bool required;

    auto operator<=>(const Test&) const = default;
  };

  std::vector<Test> tests;
  Circuit circuit;
};

/// Nothing if the rules are too entangled, or the object counts its keys or needs unnamed ones.
std::optional<RuleCircuit> rule_circuit(const ObjectShape& object, Lowering& lowering,
                                        WorkMeter& work);

}  // namespace maskwright::grammar
