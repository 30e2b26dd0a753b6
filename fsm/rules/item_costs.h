// What it costs to finish from an item, and whether it can be done at all. See rule_costs.h.
#pragma once

#include "fsm/machine.h"
#include "fsm/rules/recogniser.h"

namespace maskwright::fsm {

/// A view of a recogniser, which must have costs wherever one is asked for or a limit is passed.
class ItemCosts {
 public:
  explicit ItemCosts(Recogniser& recogniser) : recogniser_(recogniser) {}

  /// Whether the item can be completed, at the end of a token. It can be false even with no limit:
  /// in an item of a unique array that cannot be made new, or in a text whose own `max_tokens` is
  /// too nearly spent.
  bool is_viable(const Item& item, CostLimit limit) const;
  bool is_viable(Items items, CostLimit limit) const;

  Cost cost(const Item& item) const;
  /// Whether cost() is all that is_viable() needs.
  bool is_settled(const Item& item) const;
  Cost most_after_a_token(const Item& item) const;

  /// The part of the limit that is left for the item's value, as its stepper counts costs.
  CostLimit value_limit(const Item& item, CostLimit limit) const;
  /// What the place of the item's parser may cost.
  CostLimit grammar_limit(const Item& item, CostLimit limit) const;
  /// What the rest of a text may cost once the token being read has put a byte into it.
  /// kUnaffordable if nothing limits it.
  Cost text_slack(const Item& item, CostLimit limit) const;

 private:
  /// The item's cost, less the part that its value's stepper counts.
  Cost around_value(const Item& item) const;
  /// The part of that which lies beyond the state that the terminal leads to: closing the value's
  /// containers, and whatever follows the value or the grammar.
  Cost beyond_state(const Item& item) const;
  /// From the place of the item's parser to the end. Zero outside a grammar.
  Cost in_grammar(const Item& item) const;
  Cost after_grammar(const Item& item) const;
  Cost pattern_cost(const Item::Terminal& text) const;
  bool may_be_cut_off(const Item& item) const;

  Recogniser& recogniser_;
};

}  // namespace maskwright::fsm
