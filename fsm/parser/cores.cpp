#include "fsm/parser/cores.h"

#include <algorithm>

namespace maskwright::fsm {

using grammar::PositionId;

Cores::Cores(const grammar::Cfg& cfg, grammar::Positions& positions, SymbolSets& symbol_sets,
             ParseWork& work)
    : cfg_(cfg),
      positions_(positions),
      symbol_sets_(symbol_sets),
      work_(work),
      firsts_(cfg.rules.size(), kUnknown),
      seen_in_(cfg.rules.size()) {
  intern_made();
}

bool Cores::is_rule(ExprId symbol) const {
  return symbol != kEnd && cfg_.exprs[symbol].kind == grammar::Expr::Kind::kRule;
}

Cores::Id Cores::intern_made() {
  work_.owe(40 + 4 * made_.size());
  const Id core = keys_.intern(made_);
  if (core < facts_.size()) return core;
  Facts& facts = facts_.emplace_back();
  for (const Leaf leaf : made_) facts.awaited |= SymbolSets::signature_of(symbol_of(leaf));
  return core;
}

Cores::Id Cores::closed(std::vector<PositionId>& positions) {
  if (positions.empty()) return kEmpty;
  positions_.close(positions);
  made_.clear();
  for (const PositionId id : positions)
    made_.push_back(Leaf{positions_[id].is_end() ? kEnd : positions_[id].expr} << 32U | id);
  std::ranges::sort(made_);
  return intern_made();
}

Cores::Id Cores::start(ExprId rule) {
  moved_.assign(1, positions_.start(cfg_.rules[cfg_.exprs[rule].id].body, rule));
  return closed(moved_);
}

std::span<const Cores::Leaf> Cores::waiting_for(Id core, ExprId symbol) const {
  return std::ranges::equal_range(leaves(core), symbol, {}, symbol_of);
}

// Moves.

Cores::Id Cores::first(ExprId rule) {
  const std::uint32_t id = cfg_.exprs[rule].id;
  if (firsts_[id] == kUnknown) firsts_[id] = open(start(rule));
  return firsts_[id];
}

/// Many cores agree in the leaves that wait for these symbols, so the closure is also cached by
/// those leaves alone.
Cores::Id Cores::shift(Id core, SymbolSets::Id symbols) {
  const SymbolSets::Signature awaited = facts_[core].awaited;
  if ((awaited & symbol_sets_.signature(symbols)) == 0) return kEmpty;
  return shifts_.get(core, symbols, [&] {
    moved_.clear();
    for (const ExprId symbol : symbol_sets_[symbols]) {
      if ((awaited & SymbolSets::signature_of(symbol)) == 0) continue;
      for (const Leaf leaf : waiting_for(core, symbol))
        moved_.push_back(positions_[position_of(leaf)].next);
    }
    grammar::sort_unique(moved_);
    const std::uint32_t kernel = kernels_.intern(moved_);
    if (kernel == closures_.size()) closures_.push_back(closed(moved_));
    return closures_[kernel];
  });
}

Cores::Id Cores::complete(Id core, Id predicted) {
  if (predicted == kEmpty || completed(core) == SymbolSets::kEmpty) return core;
  return united(core, woken(completed(core), predicted));
}

/// The leaves of `predicted` that move on when these rules end. They may end further rules.
Cores::Id Cores::woken(SymbolSets::Id rules, Id predicted) {
  return wakings_.get(rules, predicted, [&] {
    std::vector<PositionId> all;
    std::vector<ExprId> ended(symbol_sets_[rules].begin(), symbol_sets_[rules].end());
    for (++round_; !ended.empty();) {
      const ExprId rule = ended.back();
      ended.pop_back();
      if (std::exchange(seen_in_[cfg_.exprs[rule].id], round_) == round_) continue;
      moved_.clear();
      for (const Leaf leaf : waiting_for(predicted, rule))
        moved_.push_back(positions_[position_of(leaf)].next);
      positions_.close(moved_);
      for (const PositionId id : moved_) {
        all.push_back(id);
        if (positions_[id].is_end()) ended.push_back(positions_[id].owner);
      }
    }
    return closed(all);
  });
}

Cores::Id Cores::united(Id a, Id b) {
  if (a == b || a == kEmpty || b == kEmpty) return std::max(a, b);
  return unions_.get(std::min(a, b), std::max(a, b), [&] {
    made_.clear();
    std::ranges::set_union(leaves(a), leaves(b), std::back_inserter(made_));
    return intern_made();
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
  made_.clear();
  std::ranges::copy_if(leaves(core), std::back_inserter(made_), keeps, symbol_of);
  return made_.size() == leaves(core).size() ? core : intern_made();
}

Cores::Id Cores::open(Id core) {
  return fact(core, &Facts::open,
              [&] { return filtered(core, [](ExprId symbol) { return symbol != kEnd; }); });
}

Cores::Id Cores::calls(Id core) {
  return fact(core, &Facts::calls,
              [&] { return filtered(core, [&](ExprId symbol) { return is_rule(symbol); }); });
}

Cores::Id Cores::calls(Id core, SymbolSets::Id rules) {
  if (calls(core) == kEmpty) return kEmpty;
  return calls_.get(calls(core), rules, [&] {
    return filtered(calls(core), [&](ExprId rule) {
      return std::ranges::binary_search(symbol_sets_[rules], rule);
    });
  });
}

SymbolSets::Id Cores::enclosing_rules(Id core, Id predicted) {
  return enclosures_.get(core, predicted, [&] {
    std::vector<ExprId> rules;
    ++round_;
    const auto add_owners = [&](std::span<const Leaf> some) {
      for (const Leaf leaf : some) {
        const ExprId rule = positions_[position_of(leaf)].owner;
        if (std::exchange(seen_in_[cfg_.exprs[rule].id], round_) != round_) rules.push_back(rule);
      }
    };
    add_owners(leaves(core));
    for (std::size_t done = 0; done < rules.size();)
      add_owners(waiting_for(predicted, rules[done++]));
    return symbol_sets_.of(std::move(rules));
  });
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
  made_ = std::move(all);
  return intern_made();
}

std::size_t Cores::memory_bytes() const {
  return keys_.memory_bytes() + facts_.size() * sizeof(Facts) + shifts_.memory_bytes() +
         kernels_.memory_bytes() + closures_.size() * sizeof(Id) + wakings_.memory_bytes() +
         unions_.memory_bytes() + predictions_.memory_bytes() + calls_.memory_bytes() +
         enclosures_.memory_bytes();
}

}  // namespace maskwright::fsm
