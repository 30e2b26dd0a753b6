#include "fsm/json/cost_bounds.h"

#include <algorithm>

#include "fsm/json/costs.h"
#include "fsm/json/whitespace.h"

namespace maskwright::fsm {
namespace {

using grammar::ArrayRule;

Cost capped(Cost cost) { return std::min(cost, kUnaffordable); }

Cost costliest_text(const grammar::Grammar& grammar, const Costs& costs,
                    const grammar::Lexemes& lexemes) {
  Cost costliest = lexemes.literals == grammar::kNone
                       ? 0
                       : static_cast<Cost>(grammar.literals[lexemes.literals].longest());
  for (const RuleId rule : lexemes.patterns)
    costliest = std::max(costliest, costs.pattern(rule).costliest_ending());
  return costliest + 2;  // The quotes.
}

/// A comma, a key and the cheapest value for it.
Cost costliest_member(const ObjectRule& rule, const Costs& costs) {
  Cost costliest = 0;
  for (const ObjectRule::Member& member : rule.members) {
    costliest =
        std::max(costliest, std::ssize(rule.names[member.name]) + costs.member_value(member.value));
  }
  for (const ObjectRule::Region& region : rule.regions) {
    costliest =
        std::max(costliest, costs.free_detour(region.keys) + costs.member_value(region.value));
  }
  return capped(costliest + Costs::kAroundKey + costs.lead_in(rule.is_styled));
}

/// Every member that conditions are about, with its costliest node.
Cost costliest_conditions(const ObjectRule& rule, const Costs& costs) {
  Cost total = 0;
  for (std::uint32_t name = 0; name < rule.conditions.values_of_name.size(); ++name) {
    if (!rule.conditions.is_about(name)) continue;
    const auto cost_of = [&](NodeId value) { return costs.member_value(value); };
    total += Costs::kAroundKey + costs.lead_in(rule.is_styled) + std::ssize(rule.names[name]) +
             cost_of(std::ranges::max(rule.conditions.values_of_name[name], {}, cost_of));
  }
  return total;
}

/// What the search for an item that differs from the earlier ones may add.
Cost costliest_search(const grammar::Grammar& grammar, const ArrayRule& rule, const Costs& costs) {
  if (!rule.is_unique) return 0;
  if (rule.is_styled || rule.states.size() > 1 || rule.states[0].edges.empty())
    return kUnaffordable;
  const grammar::Node& item = grammar.nodes[rule.states[0].edges[0].item];
  const bool is_one_pattern = item.words.is_empty() && item.arrays.empty() &&
                              item.objects.empty() && item.strings.literals == grammar::kNone &&
                              item.strings.patterns.size() == 1;
  if (!is_one_pattern) return kUnaffordable;
  // Byte by byte: a comma, any line break and indent, a quote, and then the text.
  const Cost indent = costs.line_break() > 0 ? 1 + whitespace::kMostIndent : 0;
  return 2 + indent + costs.free_detour(item.strings.patterns[0]);
}

Cost costliest_rest(const grammar::Grammar& grammar, RuleId id, const Costs& costs) {
  const ArrayRule& rule = grammar.arrays[id];
  Cost costliest = 0;
  for (std::uint32_t state = 0; state < rule.states.size(); ++state)
    costliest = std::max(costliest, costs.array_rest(id, state, 0));
  return capped(costliest + costliest_search(grammar, rule, costs));
}

}  // namespace

CostBounds::CostBounds(const grammar::Grammar& grammar, const Costs& costs,
                       std::uint32_t most_opened)
    : array_rest(grammar.arrays.size()), object_rest(grammar.objects.size()) {
  // For each node, the costliest position in its value that is within `opened` containers.
  std::vector<Cost> inside(grammar.nodes.size());
  for (NodeId id = 0; id < inside.size(); ++id) {
    const grammar::Node& node = grammar.nodes[id];
    if (node.is_empty()) continue;
    inside[id] = std::max({costs.node(id), costliest_text(grammar, costs, node.strings),
                           costliest_text(grammar, costs, node.words)});
    for (const RuleId rule : node.arrays) array_rest[rule] = costliest_rest(grammar, rule, costs);
    for (const RuleId rule : node.objects) {
      const ObjectRule& object = grammar.objects[rule];
      const Cost member = costliest_member(object, costs);
      const Cost unnamed = std::ranges::count(object.regions, true, &ObjectRule::Region::required) +
                           Cost{ObjectProgress::start(object).shortfall(object, 0)};
      object_rest[rule] = capped(costs.all_required(rule) + costliest_conditions(object, costs) +
                                 unnamed * member + costs.line_break() + 1);
      inside[id] = std::max(inside[id], object_rest[rule] + member);
    }
  }
  std::vector<Cost> shallower;
  for (std::uint32_t opened = 0; opened < most_opened && shallower != inside; ++opened) {
    shallower = inside;
    for (NodeId id = 0; id < inside.size(); ++id) {
      const auto consider = [&](Cost rest, NodeId child) {
        inside[id] = std::max(inside[id], capped(rest + costs.line_break() + shallower[child]));
      };
      for (const RuleId rule : grammar.nodes[id].arrays) {
        for (const ArrayRule::State& state : grammar.arrays[rule].states) {
          for (const ArrayRule::Edge& edge : state.edges) consider(array_rest[rule], edge.item);
        }
      }
      for (const RuleId rule : grammar.nodes[id].objects) {
        for (const ObjectRule::Member& member : grammar.objects[rule].members)
          consider(object_rest[rule], member.value);
        for (const ObjectRule::Region& region : grammar.objects[rule].regions)
          consider(object_rest[rule], region.value);
        for (const std::vector<NodeId>& values : grammar.objects[rule].conditions.values_of_name) {
          for (const NodeId value : values) consider(object_rest[rule], value);
        }
      }
    }
  }
  rise = std::ranges::max(inside) + costs.line_break();
}

}  // namespace maskwright::fsm
