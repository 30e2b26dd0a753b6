#include "fsm/parser/cores.h"

#include <algorithm>

namespace maskwright::fsm {

using grammar::PositionId;

Cores::Cores(const grammar::Cfg& cfg, grammar::Positions& positions, SymbolSets& symbol_sets)
    : cfg_(cfg),
      positions_(positions),
      symbol_sets_(symbol_sets),
      firsts_(cfg.rules.size(), kUnknown),
      seen_in_(cfg.rules.size()) {
  intern({});
}

bool Cores::is_rule(ExprId symbol) const {
  return symbol != kEnd && cfg_.exprs[symbol].kind == grammar::Expr::Kind::kRule;
}

Cores::Id Cores::intern(const std::vector<Leaf>& sorted) {
  const Id core = keys_.intern(sorted);
  facts_.resize(keys_.size());
  return core;
}

Cores::Id Cores::closed(std::vector<PositionId> positions) {
  if (positions.empty()) return kEmpty;
  positions_.close(positions);
  std::vector<Leaf> sorted;
  sorted.reserve(positions.size());
  for (const PositionId id : positions)
    sorted.push_back(Leaf{positions_[id].is_end() ? kEnd : positions_[id].expr} << 32U | id);
  std::ranges::sort(sorted);
  return intern(sorted);
}

std::span<const Cores::Leaf> Cores::waiting_for(Id core, ExprId symbol) const {
  return std::ranges::equal_range(leaves(core), symbol, {}, symbol_of);
}

// Moves.

Cores::Id Cores::root() {
  return closed({positions_.start(cfg_.rules[grammar::Cfg::kRoot].body, cfg_.root)});
}

Cores::Id Cores::first(ExprId rule) {
  const std::uint32_t id = cfg_.exprs[rule].id;
  if (firsts_[id] == kUnknown)
    firsts_[id] = open(closed({positions_.start(cfg_.rules[id].body, rule)}));
  return firsts_[id];
}

Cores::Id Cores::shift(Id core, SymbolSets::Id symbols) {
  if (core == kEmpty) return kEmpty;
  return shifts_.get(core, symbols, [&] {
    std::vector<PositionId> after;
    for (const ExprId symbol : symbol_sets_[symbols]) {
      for (const Leaf leaf : waiting_for(core, symbol))
        after.push_back(positions_[position_of(leaf)].next);
    }
    return closed(std::move(after));
  });
}

Cores::Id Cores::complete(Id core, Id predicted) {
  if (predicted == kEmpty || completed(core) == SymbolSets::kEmpty) return core;
  return completions_.get(core, predicted, [&] {
    std::vector<PositionId> all;
    for (const Leaf leaf : leaves(core)) all.push_back(position_of(leaf));
    ++round_;
    std::vector<PositionId> after;
    for (std::size_t i = 0; i < all.size(); ++i) {
      const grammar::Position at = positions_[all[i]];
      if (!at.is_end() || std::exchange(seen_in_[cfg_.exprs[at.owner].id], round_) == round_)
        continue;
      after.clear();
      for (const Leaf leaf : waiting_for(predicted, at.owner))
        after.push_back(positions_[position_of(leaf)].next);
      positions_.close(after);
      all.insert(all.end(), after.begin(), after.end());
    }
    return closed(std::move(all));
  });
}

Cores::Id Cores::united(Id a, Id b) {
  if (a == b || a == kEmpty || b == kEmpty) return std::max(a, b);
  return unions_.get(a, b, [&] {
    std::vector<Leaf> both;
    std::ranges::set_union(leaves(a), leaves(b), std::back_inserter(both));
    return intern(both);
  });
}

// Facts.

template <class Find>
std::uint32_t Cores::fact(Id core, std::uint32_t Facts::* field, Find find) {
  if (facts_[core].*field != kUnknown) return facts_[core].*field;
  const std::uint32_t found = find();
  return facts_[core].*field = found;
}

template <class Keeps>
Cores::Id Cores::filtered(Id core, Keeps keeps) {
  std::vector<Leaf> kept;
  std::ranges::copy_if(leaves(core), std::back_inserter(kept), keeps, symbol_of);
  return kept.size() == leaves(core).size() ? core : intern(kept);
}

Cores::Id Cores::open(Id core) {
  return fact(core, &Facts::open,
              [&] { return filtered(core, [](ExprId symbol) { return symbol != kEnd; }); });
}

Cores::Id Cores::calls(Id core) {
  return fact(core, &Facts::calls,
              [&] { return filtered(core, [&](ExprId symbol) { return is_rule(symbol); }); });
}

SymbolSets::Id Cores::completed(Id core) {
  return fact(core, &Facts::completed, [&] {
    std::vector<ExprId> rules;
    for (const Leaf leaf : waiting_for(core, kEnd))
      rules.push_back(positions_[position_of(leaf)].owner);
    return symbol_sets_.of(std::move(rules));
  });
}

SymbolSets::Id Cores::expected(Id core) {
  return fact(core, &Facts::expected, [&] {
    std::vector<ExprId> symbols;
    for (const Leaf leaf : leaves(core)) {
      if (symbol_of(leaf) != kEnd && !is_rule(symbol_of(leaf))) symbols.push_back(symbol_of(leaf));
    }
    return symbol_sets_.of(std::move(symbols));
  });
}

Cores::Id Cores::predicted(Id core) {
  return fact(core, &Facts::predicted, [&] {
    std::vector<ExprId> rules;
    for (const Leaf leaf : leaves(calls(core))) rules.push_back(symbol_of(leaf));
    const SymbolSets::Id called = symbol_sets_.of(std::move(rules));
    return predictions_.get(called, 0, [&] { return predict(called); });
  });
}

Cores::Id Cores::predict(SymbolSets::Id rules) {
  std::vector<Leaf> all;
  ++round_;
  for (std::vector<ExprId> open(symbol_sets_[rules].begin(), symbol_sets_[rules].end());
       !open.empty();) {
    const ExprId rule = open.back();
    open.pop_back();
    if (std::exchange(seen_in_[cfg_.exprs[rule].id], round_) == round_) continue;
    for (const Leaf leaf : leaves(first(rule))) {
      all.push_back(leaf);
      if (is_rule(symbol_of(leaf))) open.push_back(symbol_of(leaf));
    }
  }
  std::ranges::sort(all);
  return intern(all);
}

std::size_t Cores::memory_bytes() const {
  return keys_.memory_bytes() + facts_.size() * sizeof(Facts) + shifts_.memory_bytes() +
         completions_.memory_bytes() + unions_.memory_bytes() + predictions_.memory_bytes();
}

}  // namespace maskwright::fsm
