// Upper bounds on what any position can cost, so that masks can ignore a budget that is far away.
//
// A position costs at most the costliest rest of each open container, plus whatever is being read
// in the innermost. One token opens only a few containers, so a few passes over the grammar bound
// what it can add. Where keys or items must differ and are not free text, the bound is
// kUnaffordable, and the budget is always consulted.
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

  // For each rule, from after any of its values to after its closing bracket.
  std::vector<Cost> array_rest;
  std::vector<Cost> object_rest;
  /// What a position that is one token away can cost beyond the rests of the open containers.
  Cost rise = 0;
};

}  // namespace maskwright::fsm
