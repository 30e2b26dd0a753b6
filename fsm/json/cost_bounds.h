// Upper bounds on what any position can cost, so that masks can ignore a budget that is far away.
// If no token can lead to a cost above 40 and 500 tokens are left, no token's cost needs checking.
//
// A position costs at most what it can take to close each open container, plus whatever is being
// read in the innermost. One token opens only a few containers, so a few passes over the grammar
// bound what it can add. Where keys or items must differ and are not free text, the bound is
// kUnaffordable, and the budget is always checked.
#pragma once

#include <cstdint>
#include <vector>

#include "fsm/text/pattern_costs.h"
#include "grammar/values/grammar.h"

namespace maskwright::fsm {

class Costs;

struct CostBounds {
  CostBounds() = default;
  /// No token opens more than `most_opened` containers.
  CostBounds(const grammar::Grammar& grammar, const Costs& costs, std::uint32_t most_opened);

  // For each rule, the most that it can take from after any of its values to after its bracket.
  std::vector<Cost> array_rest;
  std::vector<Cost> object_rest;
  /// The most that a position one token away can cost, beyond closing the containers open now.
  Cost rise = 0;
};

}  // namespace maskwright::fsm
