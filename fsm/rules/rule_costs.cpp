#include "fsm/rules/rule_costs.h"

#include <algorithm>
#include <map>
#include <queue>
#include <set>

#include "fsm/parser/parser.h"
#include "fsm/vocabulary/fewest_tokens.h"
#include "grammar/rules/symbols.h"
#include "grammar/values/move.h"

namespace maskwright::fsm {
namespace {

using grammar::Edge;
using grammar::Move;
using grammar::Rules;

/// What an edge of a style's graph does to the open containers.
enum class Effect : std::uint8_t { kNone, kOpens, kAddsValue, kCloses, kEscapes };

Effect effect_of(const Edge& edge, const Rules& rules) {
  if (edge.kind != Edge::Kind::kMoves) return Effect::kNone;
  const char first = rules.strings[edge.id][0];
  switch (static_cast<Move>(first)) {
    case Move::kNextKey:
    case Move::kNextItem: return Effect::kAddsValue;
    case Move::kCloseObject:
    case Move::kCloseArray: return Effect::kCloses;
    case Move::kEscape: return Effect::kEscapes;
    default: return first == '{' || first == '[' ? Effect::kOpens : Effect::kNone;
  }
}

std::set<StateId> reachable(const Rules& rules, StateId start) {
  std::set<StateId> found;
  for (std::vector<StateId> open{start}; !open.empty();) {
    const StateId id = open.back();
    open.pop_back();
    if (!found.insert(id).second) continue;
    for (const Edge& edge : rules.states[id].edges) open.push_back(edge.target);
    std::ranges::copy(rules.states[id].literal_targets, std::back_inserter(open));
  }
  return found;
}

Cost longest_key(const grammar::Grammar& grammar) {
  std::size_t longest = kItemKey.size();
  for (const ObjectRule& rule : grammar.objects) {
    longest = std::max(longest, rule.names.longest());
    if (!rule.regions.empty())
      longest = std::max<std::size_t>(longest, grammar::Embedding::kLongestRepeatedKey);
  }
  return static_cast<Cost>(longest);
}

}  // namespace

RuleCosts::RuleCosts(const Rules& rules,
                     std::span<const std::shared_ptr<const JsonAutomaton>> leaves,
                     std::span<const std::shared_ptr<const SharedParser>> parsers,
                     std::span<const PatternCosts> patterns, const TokenTables& tables)
    : rules_(rules), patterns_(patterns), states_(rules.states.size(), kUnaffordable) {
  measure_literals(tables);
  std::map<StateId, StylePrices> styles;
  std::vector<Cost> within_values;
  for (const grammar::ValueRule& rule : rules.values) {
    const auto [style, is_new] = styles.try_emplace(rule.style);
    if (is_new) style->second = price_style(rule.style);
    const StylePrices& prices = style->second;
    const JsonAutomaton& leaf = *leaves[rule.leaf];
    const Cost key = prices.repeats_keys ? longest_key(leaf.grammar()) : 0;
    const Costs& costs = leaf.costs(prices.member + key);
    values_.push_back({&costs, prices.closer, key});
    within_values.push_back(costs.bounds().rise + prices.most + kLongestUnfinished +
                            tables.most_opened_by_markers() * (prices.closer + key));
  }
  if (!parsers.empty()) price_grammars(parsers);
  find_cheapest_paths({&Rules::kFinal, 1});
  find_most(within_values);
  if (!parsers.empty()) most_ = kUnaffordable;  // Only a parser knows what a token can open.
}

void RuleCosts::price_grammars(std::span<const std::shared_ptr<const SharedParser>> parsers) {
  std::vector<StateId> goals;
  for (const grammar::GrammarRule& rule : rules_.grammars)
    goals.insert(goals.end(), {rule.body, rule.exits});
  find_cheapest_paths(goals);
  for (std::size_t id = 0; id < parsers.size(); ++id) {
    std::vector<Cost> holes;
    for (const StateId start : rules_.grammars[id].holes) holes.push_back(states_[start]);
    holes[grammar::Cfg::kExit] = 0;
    grammars_.push_back(&parsers[id]->costs(holes));
  }
}

/// Every budget reserves an end token already, so one in a literal costs nothing more.
void RuleCosts::measure_literals(const TokenTables& tables) {
  for (const grammar::State& state : rules_.states) {
    first_literals_.push_back(static_cast<std::uint32_t>(literal_starts_.size()));
    for (std::uint32_t i = 0; i < state.literals.size(); ++i) {
      const std::size_t start = literal_starts_.emplace_back(literal_tokens_.size());
      const auto add_part = [&](std::span<const std::uint32_t> tokens) {
        for (std::size_t at = start; at < literal_tokens_.size(); ++at)
          literal_tokens_[at] += tokens[0];
        literal_tokens_.insert(literal_tokens_.end(), tokens.begin(), tokens.end());
      };
      grammar::for_each_part(
          state.literals[i],
          [&](std::string_view text) {
            const std::vector<std::uint32_t> tokens = tokens_from_each_byte(text, tables.trie);
            add_part(std::span(tokens).first(text.size()));
          },
          [&](TokenId token) {
            add_part(std::vector(grammar::kTokenSymbolSize, tables.is_end(token) ? 0U : 1U));
          });
      literal_tokens_.push_back(0);
    }
  }
}

/// The recursion stops at edges that add a value, close a container or write an escape. Every loop
/// of a style's graph has one, so it ends. No value needs an escape, so none is paid for.
Cost RuleCosts::allowance(StateId state, Cost closer) {
  if (states_[state] != kUnaffordable) return states_[state];
  const grammar::State& at = rules_.states[state];
  Cost most = 0;
  for (std::uint32_t i = 0; i < at.literals.size(); ++i) {
    allowance(at.literal_targets[i], closer);
    most = std::max(most, from(state, i, 0));
  }
  for (const Edge& edge : at.edges) {
    const Effect effect = effect_of(edge, rules_);
    if (effect != Effect::kNone && effect != Effect::kOpens) continue;
    most = std::max(most, allowance(edge.target, closer) + (effect == Effect::kOpens ? closer : 0));
  }
  return states_[state] = most;
}

RuleCosts::StylePrices RuleCosts::price_style(StateId start) {
  const std::set<StateId> states = reachable(rules_, start);
  StylePrices prices;
  const auto most_after = [&](Effect effect) {
    Cost most = 0;
    for (const StateId id : states) {
      for (const Edge& edge : rules_.states[id].edges) {
        prices.repeats_keys = prices.repeats_keys || edge.kind == Edge::Kind::kRepeatKey;
        if (effect_of(edge, rules_) == effect)
          most = std::max(most, allowance(edge.target, prices.closer));
      }
    }
    return most;
  };
  // No container opens straight after a closing, so `closer` is not needed to find itself. The
  // stepper's cost already has one token for the bracket.
  prices.closer = std::max<Cost>(most_after(Effect::kCloses) - 1, 0);
  prices.member = most_after(Effect::kAddsValue);
  for (const StateId id : states) {
    const auto longest = static_cast<Cost>(rules_.states[id].literals.longest());
    prices.most = std::max(prices.most, allowance(id, prices.closer) + longest);
  }
  return prices;
}

/// For an edge outside values.
Cost RuleCosts::cost_of(const Edge& edge) const {
  if (edge.kind == Edge::Kind::kText)
    return patterns_[rules_.texts[edge.id].pattern].from(grammar::Dfa::kStart, 0);
  if (edge.kind != Edge::Kind::kValue) return 0;
  return states_[rules_.values[edge.id].style] +
         values_[edge.id].costs->node(grammar::Grammar::kRoot);
}

/// Dijkstra's algorithm, backwards. A grammar whose cost is known is one step.
void RuleCosts::find_cheapest_paths(std::span<const StateId> goals) {
  using Path = std::pair<Cost, StateId>;
  std::vector<std::vector<Path>> into(states_.size());
  for (StateId id = 0; id < states_.size(); ++id) {
    const grammar::State& state = rules_.states[id];
    if (state.is_in_value) continue;
    for (const Edge& edge : state.edges) {
      if (edge.kind == Edge::Kind::kEnterGrammar && edge.id < grammars_.size()) {
        const grammar::GrammarRule& rule = rules_.grammars[edge.id];
        into[rule.after].emplace_back(grammars_[edge.id]->least(rule.cfg->root), id);
      } else if (edge.kind != Edge::Kind::kEnterGrammar) {
        into[edge.target].emplace_back(cost_of(edge), id);
      }
    }
    for (std::uint32_t i = 0; i < state.literals.size(); ++i) {
      into[state.literal_targets[i]].emplace_back(
          literal_tokens_[literal_starts_[first_literals_[id] + i]], id);
    }
  }
  std::priority_queue<Path, std::vector<Path>, std::greater<>> open;
  for (const StateId goal : goals) open.emplace(0, goal);
  while (!open.empty()) {
    const auto [cost, id] = open.top();
    open.pop();
    if (cost >= states_[id]) continue;
    states_[id] = cost;
    for (const auto& [step, source] : into[id]) open.emplace(cost + step, source);
  }
}

void RuleCosts::find_most(std::span<const Cost> within_values) {
  for (StateId id = 0; id < states_.size(); ++id) {
    const grammar::State& state = rules_.states[id];
    if (state.is_in_value) continue;
    // A literal can take more tokens from its middle than from its start, but never more than its
    // bytes.
    for (std::uint32_t i = 0; i < state.literals.size(); ++i)
      most_ = std::max(most_, std::ssize(state.literals[i]) + states_[state.literal_targets[i]]);
    for (const Edge& edge : state.edges) {
      Cost within = edge.kind == Edge::Kind::kValue ? within_values[edge.id] : 0;
      if (edge.kind == Edge::Kind::kText)
        within = patterns_[rules_.texts[edge.id].pattern].costliest_ending();
      most_ = std::max(most_, within + states_[edge.target]);
    }
  }
}

std::size_t RuleCosts::memory_bytes() const {
  return states_.size() * (sizeof(Cost) + sizeof(std::uint32_t)) + values_.size() * sizeof(Value) +
         literal_starts_.size() * sizeof(std::size_t) +
         literal_tokens_.size() * sizeof(std::uint32_t);
}

}  // namespace maskwright::fsm
