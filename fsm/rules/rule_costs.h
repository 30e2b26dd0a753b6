// How many tokens it takes to finish from each state of some rules.
//
// Outside values a state's cost is that of the cheapest path to the final state, where a literal is
// tokenised optimally from each of its bytes on. So the first token of that path lowers the cost.
//
// Inside a value, the stepper knows the cheapest way to finish, but knows nothing of a style's
// markers. So each state of a style's graph has an allowance instead: the most tokens that markers
// can take before the next key, item or closing. In `<parameter=a>1</parameter>`, the allowance
// after the key covers `>` and `</parameter>`. The stepper's own costs include the allowance of
// each member that is still required, and a closing marker is reserved for each open container. So
// no move raises the total, and each token of a marker lowers it.
//
// Inside a grammar the parser has the cost from its place (place_costs.h). So the states of a hole
// have only the cost of filling it.
#pragma once

#include <cstdint>
#include <memory>
#include <span>
#include <vector>

#include "fsm/json/automaton.h"
#include "grammar/rules/rules.h"

namespace maskwright::fsm {

using grammar::StateId;

class ExpressionCosts;
class SharedParser;

/// What a list's item is called, where closing markers repeat keys.
inline constexpr std::string_view kItemKey = "item";

class RuleCosts {
 public:
  struct Value {
    const Costs* costs;
    Cost closer = 0;        ///< For each open container but the root.
    Cost repeated_key = 0;  ///< The most that a key takes in a closing marker.
  };

  /// All must outlive this. `patterns` has the costs of the rules' patterns.
  RuleCosts(const grammar::Rules& rules,
            std::span<const std::shared_ptr<const JsonAutomaton>> leaves,
            std::span<const std::shared_ptr<const SharedParser>> parsers,
            std::span<const PatternCosts> patterns, const TokenTables& tables);

  /// To the final state, or inside a value, the allowance.
  Cost from(StateId state) const { return states_[state]; }
  /// The same, from `depth` bytes into one of the state's literals.
  Cost from(StateId state, std::uint32_t literal, std::uint32_t depth) const {
    return literal_tokens_[literal_starts_[first_literals_[state] + literal] + depth] +
           states_[rules_.states[state].literal_targets[literal]];
  }
  const Value& value(std::uint32_t id) const { return values_[id]; }
  const ExpressionCosts& grammar(std::uint32_t id) const { return *grammars_[id]; }

  /// An upper bound on any item's cost after a token, not counting the containers that were open
  /// before that token.
  Cost most() const { return most_; }

  std::size_t memory_bytes() const;

 private:
  struct StylePrices {
    Cost member = 0;
    Cost closer = 0;
    Cost most = 0;  ///< From anywhere in its markers.
    bool repeats_keys = false;
  };

  void measure_literals(const TokenTables& tables);
  StylePrices price_style(StateId start);
  Cost allowance(StateId state, Cost closer);
  Cost cost_of(const grammar::Edge& edge) const;
  void price_grammars(std::span<const std::shared_ptr<const SharedParser>> parsers);
  void find_cheapest_paths(std::span<const StateId> goals);
  void find_most(std::span<const Cost> within_values);

  const grammar::Rules& rules_;
  std::span<const PatternCosts> patterns_;
  std::vector<Cost> states_;
  std::vector<Value> values_;
  std::vector<const ExpressionCosts*> grammars_;
  std::vector<std::uint32_t> first_literals_;  // By state.
  std::vector<std::size_t> literal_starts_;
  std::vector<std::uint32_t> literal_tokens_;  // From each byte of each literal, and from its end.
  Cost most_ = 0;
};

}  // namespace maskwright::fsm
