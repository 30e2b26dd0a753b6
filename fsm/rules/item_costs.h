// What it costs to finish from an item, and whether it can be done at all. See rule_costs.h.
#pragma once

#include "fsm/machine.h"
#include "fsm/rules/recogniser.h"

namespace maskwright::fsm {

/// A view of a recogniser, which must have costs wherever one is asked for or a limit is passed.
class ItemCosts {
 public:
  explicit ItemCosts(Recogniser& recogniser) : recogniser_(recogniser) {}

  /// At the end of a token. It can be false with no limit, for an item that must yet differ from
  /// others, or in a text that has too few tokens of its own left to end.
  bool is_viable(const Item& item, CostLimit limit) const;
  bool is_viable(Items items, CostLimit limit) const;

  Cost cost(const Item& item) const;
  /// Whether cost() is all that is_viable() needs.
  bool is_settled(const Item& item) const;
  Cost most_after_a_token(const Item& item) const;

  /// What the item's value may cost, as its stepper counts.
  CostLimit value_limit(const Item& item, CostLimit limit) const;
  /// What the place of the item's parser may cost.
  CostLimit grammar_limit(const Item& item, CostLimit limit) const;
  /// What the rest of a text may cost once the token being read has put a byte into it.
  /// kUnaffordable if nothing limits it.
  Cost text_slack(const Item& item, CostLimit limit) const;

 private:
  /// All but the stepper's part.
  Cost around_value(const Item& item) const;
  /// The same from the end of the item's terminal, less what its state has.
  Cost beyond_state(const Item& item) const;
  /// From the place of the item's parser to the end. Zero outside a grammar.
  Cost in_grammar(const Item& item) const;
  Cost after_grammar(const Item& item) const;
  Cost pattern_cost(const Item::Terminal& text) const;
  bool may_be_cut_off(const Item& item) const;

  Recogniser& recogniser_;
};

}  // namespace maskwright::fsm
