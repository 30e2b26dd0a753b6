#include "fsm/json/costs.h"

#include <algorithm>
#include <ranges>

#include "fsm/json/whitespace.h"
#include "fsm/vocabulary/fewest_tokens.h"
#include "grammar/values/fixpoint.h"

namespace maskwright::fsm {
namespace {

using grammar::ArrayRule;
using grammar::kNone;

/// Keys are searched for byte by byte, so the costs of their patterns count no long tokens
/// (strides.h).
std::vector<PatternCosts> pattern_costs(const grammar::Grammar& grammar, const TokenTrie& trie) {
  std::vector<bool> is_for_keys(grammar.patterns.size());
  for (const ObjectRule& rule : grammar.objects) {
    for (const ObjectRule::Region& region : rule.regions) is_for_keys[region.keys] = true;
  }
  std::vector<PatternCosts> costs;
  costs.reserve(is_for_keys.size());
  for (RuleId id = 0; id < is_for_keys.size(); ++id)
    costs.emplace_back(grammar.patterns[id], is_for_keys[id] ? nullptr : &trie);
  return costs;
}

Cost tokens_of(std::string_view text, const TokenTrie& trie) {
  return tokens_from_each_byte(text, trie)[0];
}

}  // namespace

LiteralCosts::LiteralCosts(const grammar::LiteralSet& literals, std::string_view tail,
                           const TokenTrie& trie) {
  for (std::uint32_t i = 0; i < literals.size(); ++i) {
    const std::vector<std::uint32_t> tokens =
        tokens_from_each_byte(std::string(literals[i]).append(tail), trie);
    most_ = std::max<Cost>(most_, std::ranges::max(tokens));
    starts_.push_back(tokens_.size());
    tokens_.insert(tokens_.end(), tokens.begin(), tokens.end() - std::ssize(tail));
  }
}

Costs::Costs(const grammar::Grammar& grammar, const TokenTrie& trie, std::uint32_t most_opened,
             Cost style_price)
    : grammar_(grammar),
      style_price_(style_price),
      nodes_(grammar.nodes.size(), kUnaffordable),
      literals_(grammar.literals.size()),
      patterns_(pattern_costs(grammar, trie)),
      array_states_(grammar.arrays.size()),
      distinct_items_(grammar.arrays.size()),
      objects_(grammar.objects.size()),
      empty_object_(tokens_of("{}", trie)) {
  grammar::WorkMeter work(nullptr, grammar::limits::kShortestWork);
  measure_layout(trie);
  measure_lexemes(trie);
  for (const grammar::Node& node : grammar.nodes) {
    for (const RuleId id : node.objects) {
      measure_keys(id, trie);
      measure_spare_keys(id, work);
      list_first_keys(id, work);
    }
  }
  // A fixpoint over recursive nodes. Costs start unaffordable and only fall, so this ends, and at
  // the least costs.
  const auto update = [&](NodeId id) {
    const Cost before = nodes_[id];
    for (const RuleId rule : grammar.nodes[id].arrays)
      nodes_[id] = std::min(nodes_[id], update_array(rule));
    for (const RuleId rule : grammar.nodes[id].objects)
      nodes_[id] = std::min(nodes_[id], update_object(rule, work));
    return nodes_[id] < before;
  };
  grammar::update_until_stable(grammar, update, work);
  bounds_ = CostBounds(grammar, *this, most_opened);
}

std::size_t Costs::memory_bytes() const {
  std::size_t total = nodes_.size() * sizeof(Cost);
  for (const LiteralCosts& costs : literals_) total += sizeof(costs) + costs.memory_bytes();
  for (const PatternCosts& costs : patterns_) total += costs.memory_bytes();
  for (const auto& [pattern, keys] : first_keys_) {
    for (const Completions::Completion& key : keys) total += sizeof(key) + key.text.size();
  }
  for (const auto* by_array : {&array_states_, &distinct_items_}) {
    for (const std::vector<Cost>& costs : *by_array)
      total += sizeof(std::vector<Cost>) + costs.size() * sizeof(Cost);
  }
  for (const ObjectCosts& costs : objects_) {
    total += sizeof(costs) + costs.names.memory_bytes() + costs.leads.capacity() * sizeof(Lead);
  }
  return total;
}

// Ten more digits can be written in 10^10 ways. No output has used that many texts, so one of those
// ways gives a new text. One more character is for finishing the one that may be half written.
Cost Costs::free_detour(RuleId pattern) const {
  constexpr Cost kCharsToDiffer = 10 + 1;
  const grammar::PatternRule& rule = grammar_.patterns[pattern];
  return rule.is_any_text && rule.is_endless && has_digits_
             ? kLongestSpelling * kCharsToDiffer + rule.set.length.min
             : kUnaffordable;
}

void Costs::measure_layout(const TokenTrie& trie) {
  for (char digit = '0'; digit <= '9'; ++digit) has_digits_ = has_digits_ && grammar_.bytes[digit];
  for (const PatternCosts& pattern : patterns_)
    per_distinct_byte_ = std::max(per_distinct_byte_, pattern.costliest_char());
  if (grammar_.styled == grammar::Embedding::Styled::kAll) per_distinct_byte_ += style_price_;
  if (grammar_.whitespace != Whitespace::kIndent) return;
  spaces_ = tokens_from_each_byte(std::string(whitespace::kMostIndent, ' '), trie);
  line_break_ = 1 + Cost{std::ranges::max(spaces_)};
  // The search for a unique item goes byte by byte.
  const auto seeks_items = [](const ArrayRule& rule) {
    return rule.is_unique && (rule.count.min > 1 || rule.states.size() > 1);
  };
  if (std::ranges::none_of(grammar_.arrays, seeks_items)) return;
  line_break_ = 1 + whitespace::kMostIndent;
  per_distinct_byte_ += line_break_;
}

void Costs::measure_lexemes(const TokenTrie& trie) {
  const Cost empty_string = tokens_of("\"\"", trie);
  for (NodeId id = 0; id < nodes_.size(); ++id) {
    const grammar::Node& node = grammar_.nodes[id];
    for (const auto& [lexemes, quote] :
         {std::pair(&node.strings, node.has_raw_strings ? "" : "\""), std::pair(&node.words, "")}) {
      for (const RuleId rule : lexemes->patterns) {
        Cost cost = patterns_[rule].from(grammar::Dfa::kStart, 0);
        if (lexemes == &node.strings) cost = cost == 0 ? empty_string : cost + 2;
        nodes_[id] = std::min(nodes_[id], cost);
      }
      if (lexemes->literals == kNone) continue;
      const grammar::LiteralSet& texts = grammar_.literals[lexemes->literals];
      literals_[lexemes->literals] = LiteralCosts(texts, quote, trie);
      for (std::uint32_t i = 0; i < texts.size(); ++i) {
        nodes_[id] = std::min(nodes_[id],
                              tokens_of(std::string(quote).append(texts[i]).append(quote), trie));
      }
    }
  }
}

void Costs::measure_keys(RuleId id, const TokenTrie& trie) {
  const ObjectRule& rule = grammar_.objects[id];
  objects_[id].names = LiteralCosts(rule.names, rule.is_styled ? "" : "\":", trie);
  for (const ObjectRule::Member& member : rule.members) {
    if (rule.is_styled) {
      const Cost name = objects_[id].names.from(member.name, 0);
      objects_[id].leads.push_back({name, style_price_ + name, style_price_ + name});
      continue;
    }
    std::string piece = std::string(",\"").append(rule.names[member.name]).append("\":");
    const std::vector<std::uint32_t> tokens = tokens_from_each_byte(piece, trie);
    Lead lead{tokens[1], 1 + line_break_ + tokens[1], 1 + line_break_ + tokens[1]};
    // A key is tokenised together with the comma or brace before it only if it is known which key
    // comes first.
    if (member.required && rule.count.min <= rule.required && rule.conditions.is_empty() &&
        line_break_ == 0) {
      piece[0] = '{';
      lead = {tokens[1], tokens[0], tokens_of(piece, trie)};
    }
    objects_[id].leads.push_back(lead);
  }
}

/// With the comma before it.
Cost Costs::item(const ArrayRule& rule, NodeId node, std::uint32_t distinct_bytes) const {
  if (distinct_bytes == grammar::kUnbounded) return kUnaffordable;
  return 1 + lead_in(rule.is_styled) +
         std::min(std::max(nodes_[node], per_distinct_byte_ * distinct_bytes), kUnaffordable);
}

Cost Costs::update_array(RuleId id) {
  const ArrayRule& rule = grammar_.arrays[id];
  std::vector<Cost>& costs = array_states_[id];
  costs.assign(rule.states.size(), kUnaffordable);
  for (std::size_t state = costs.size(); state-- > 0;) {
    if (rule.states[state].is_accepting) costs[state] = line_break_ + 1;
    for (const ArrayRule::Edge& edge : rule.states[state].edges) {
      costs[state] =
          std::min(costs[state], item(rule, edge.item, edge.distinct_bytes) + costs[edge.next]);
    }
  }
  std::vector<Cost>& distinct = distinct_items_[id];
  distinct.assign(1, 0);
  for (const std::uint32_t bytes : std::views::reverse(rule.looped_distinct_bytes)) {
    const Cost one = item(rule, rule.states.back().edges[0].item, bytes);
    distinct.push_back(std::min(distinct.back() + one, kUnaffordable));
  }
  return 1 + array_inside(id);
}

Cost Costs::array_rest(RuleId id, std::uint32_t state, std::uint32_t count) const {
  const ArrayRule& rule = grammar_.arrays[id];
  if (count >= rule.count.min) return array_states_[id][state];
  const Cost looped = rule.count.min - std::max<Cost>(count, std::ssize(rule.states) - 1);
  const Cost items = rule.looped_distinct_bytes.empty()
                         ? looped * item(rule, rule.states.back().edges[0].item, 0)
                         : distinct_items_[id][looped];
  return std::min(array_states_[id][state] + items, kUnaffordable);
}

Cost Costs::array_inside(RuleId id) const {
  const ArrayRule& rule = grammar_.arrays[id];
  if (rule.states[0].is_accepting && rule.count.min == 0) return 1;
  const Cost rest = array_rest(id, 0, 0);
  return rest == kUnaffordable ? rest : rest - 1;  // The first item has no comma.
}

Cost Costs::update_object(RuleId id, grammar::WorkMeter& work) {
  const ObjectRule& rule = grammar_.objects[id];
  rank_optional_keys(id);
  Cost& required_cost = objects_[id].all_required = 0;
  for (std::uint32_t i = 0; i < rule.members.size(); ++i)
    required_cost += rule.members[i].required ? member(id, i) : 0;
  const ObjectState start{id, ObjectProgress::start(rule), required_cost, 0, {}, {}, &work};
  if (!rule.conditions.is_empty()) {
    const Cost rest = object_rest(start);  // The brace costs what a comma would.
    return rest == line_break_ + 1 ? empty_object_ : rest;
  }
  if (start.progress.can_close(rule, 0)) return empty_object_;
  if (required_cost == 0) return object_rest(start);  // The brace costs what a comma would.
  const Lead& first = objects_[id].leads[first_required(start)];
  return object_rest(start) - first.after_comma + first.after_brace;
}

std::uint32_t Costs::first_required(const ObjectState& object) const {
  const ObjectRule& rule = grammar_.objects[object.rule];
  std::uint32_t i = rule.next_required[object.progress.place];
  if (i < rule.ordered) return i;
  while (!rule.members[i].required || object.used.contains(rule.names[rule.members[i].name])) ++i;
  return i;
}

Cost Costs::object_from_key(const ObjectState& object) const {
  if (!grammar_.objects[object.rule].conditions.is_empty()) return conditional_from_key(object);
  if (object.required_cost == 0) {  // The comma is written, but the brace is not. They cancel.
    const Cost for_minimum = plans_keys(object) ? 0 : keys_for_minimum(object);
    return for_minimum > 0 ? for_minimum : more_keys(object, 1, nullptr);
  }
  const Lead& first = objects_[object.rule].leads[first_required(object)];
  return object_rest(object) - first.after_comma + first.alone;
}

}  // namespace maskwright::fsm
