#include "fsm/rules/item_costs.h"

#include <algorithm>

#include "fsm/parser/parser.h"

namespace maskwright::fsm {

using grammar::kUnbounded;
using Kind = Item::Kind;

Cost ItemCosts::pattern_cost(const Item::Terminal& text) const {
  const RulesAutomaton& automaton = recogniser_.automaton();
  return automaton.pattern_costs()[automaton.rules().texts[text.rule].pattern].from(text.cursor);
}

bool ItemCosts::may_be_cut_off(const Item& item) const {
  return item.terminal.kind == Kind::kText &&
         recogniser_.automaton().rules().texts[item.terminal.rule].may_be_cut_off;
}

Cost ItemCosts::in_grammar(const Item& item) const {
  return item.is_in_grammar()
             ? recogniser_.parser(item).cost(item.parse.place, recogniser_.meter()) +
                   after_grammar(item)
             : 0;
}

Cost ItemCosts::after_grammar(const Item& item) const {
  return recogniser_.costs()->from(recogniser_.automaton().rules().grammars[item.parse.rule].after);
}

Cost ItemCosts::beyond_state(const Item& item) const {
  if (!item.is_in_value()) return in_grammar(item);
  const RuleCosts::Value& value = recogniser_.costs()->value(item.value.rule);
  const Cost depth = recogniser_.stepper(item).frame(item.value.at).depth;
  return in_grammar(item) + recogniser_.costs()->from(item.value.after) +
         std::max<Cost>(depth - 1, 0) * value.closer + recogniser_.remembered_bytes(item) +
         (item.value.at.phase == Phase::kInKey ? value.repeated_key : 0);
}

Cost ItemCosts::around_value(const Item& item) const {
  const RuleCosts& costs = *recogniser_.costs();
  const Item::Terminal& at = item.terminal;
  Cost own = costs.from(at.state);
  if (at.kind == Kind::kText) own += pattern_cost(at);
  if (at.kind == Kind::kRepeatedKey) own += std::ssize(recogniser_.repeated_key(item)) - at.depth;
  if (at.kind == Kind::kLiteral) {
    own = kUnaffordable;
    for (std::uint32_t i = at.literals.first; i < at.literals.end; ++i)
      own = std::min(own, costs.from(at.state, i, at.depth));
  }
  return own + beyond_state(item);
}

Cost ItemCosts::cost(const Item& item) const {
  const Cost value =
      item.is_in_value() ? PositionCosts(recogniser_.stepper(item)).cost(item.value.at) : 0;
  return std::min(around_value(item) + value, kUnaffordable);
}

bool ItemCosts::is_settled(const Item& item) const {
  return !item.is_in_value() || fsm::is_settled(recogniser_.stepper(item), item.value.at);
}

CostLimit ItemCosts::value_limit(const Item& item, CostLimit limit) const {
  return limit ? CostLimit(*limit - around_value(item)) : std::nullopt;
}

CostLimit ItemCosts::grammar_limit(const Item& item, CostLimit limit) const {
  return limit ? CostLimit(*limit - after_grammar(item)) : std::nullopt;
}

bool ItemCosts::is_viable(const Item& item, CostLimit limit) const {
  const Item::Terminal& at = item.terminal;
  if (at.kind == Kind::kText) {
    const std::uint32_t most = recogniser_.automaton().rules().texts[at.rule].max_tokens;
    if (most != kUnbounded && !recogniser_.may_leave(item) && at.tokens + pattern_cost(at) > most)
      return false;
  }
  if (!item.is_in_value()) return !limit || may_be_cut_off(item) || around_value(item) <= *limit;
  return recogniser_.reader(item).stepper.is_viable(item.value.at, value_limit(item, limit));
}

bool ItemCosts::is_viable(Items items, CostLimit limit) const {
  for (std::uint32_t i = items.first; i < items.first + items.size; ++i) {
    if (is_viable(recogniser_.item(i), limit)) return true;
  }
  return false;
}

Cost ItemCosts::text_slack(const Item& item, CostLimit limit) const {
  const Item::Terminal& at = item.terminal;
  const std::uint32_t most = recogniser_.automaton().rules().texts[at.rule].max_tokens;
  const Cost own =
      most == kUnbounded ? kUnaffordable : Cost{most} - at.tokens - (at.is_counted ? 0 : 1);
  return limit && !may_be_cut_off(item) ? std::min(own, *limit - cost(item) + pattern_cost(at))
                                        : own;
}

Cost ItemCosts::most_after_a_token(const Item& item) const {
  const Cost anywhere = recogniser_.costs()->most();
  if (!item.is_in_value()) return anywhere;
  return anywhere + beyond_state(item) +
         recogniser_.stepper(item).frame(item.value.at).costliest_rests;
}

}  // namespace maskwright::fsm
