// Makes a lazy terminal commit: where it matches, no other terminal may read past that match.
//
// Take `start: call* TEXT`, where a call begins with the lazy terminal `/.*<tool>/`. TEXT could
// derive a whole call, so nothing would be constrained. We call TEXT a rival of the lazy terminal,
// because the two can begin at the same place. This pass removes from each rival every text that
// starts with a match of the lazy terminal.
//
// A lexer could instead drop rivals as it reads. But costs are computed from the grammar, and the
// cheapest way to finish might then use a text that the lexer never allows. Rewriting the grammar
// keeps the costs right.
//
// Terminals can begin at the start, and after each use of a terminal. The lazy terminals that can
// begin at each such place are found like FIRST and FOLLOW sets, by sweeping the grammar until no
// set grows. A rule is rewritten once, for the lazy terminals of all its uses.
#include "grammar/cfg/lazy_rivals.h"

#include <algorithm>
#include <map>
#include <set>

#include "grammar/cfg/regular.h"
#include "grammar/cfg/terminals.h"

namespace maskwright::grammar {
namespace {

using Kind = Expr::Kind;
using Lazies = std::set<ExprId>;

bool is_lazy(const Expressions& exprs, ExprId id) {
  return exprs[id].kind == Kind::kTerminal && exprs.traits_of(exprs[id]).is_lazy;
}

class RivalCutter {
 public:
  RivalCutter(Cfg& cfg, WorkMeter& work)
      : cfg_(cfg),
        exprs_(cfg.exprs),
        work_(work),
        edges_(exprs_.size()),
        around_(cfg.rules.size()) {}

  void run() && {
    sweep([&] {
      for (ExprId id = 0; id < edges_.size(); ++id) find_edges(id);
    });
    std::vector<ExprId> bodies(around_.size());
    sweep([&] {
      for (std::size_t rule = 0; rule < bodies.size(); ++rule)
        bodies[rule] = cut(cfg_.rules[rule].body, Around(around_[rule]));
    });
    for (std::size_t rule = 0; rule < bodies.size(); ++rule) cfg_.rules[rule].body = bodies[rule];
  }

 private:
  /// The lazy terminals inside an expression that can begin at its start, and those that can begin
  /// at a place where it may end.
  struct Edges {
    Lazies at_start, at_end;
  };
  /// The lazy terminals outside an expression that can begin at its start, and just after it.
  struct Around {
    Lazies beside, after;
  };

  template <class Pass>
  void sweep(Pass pass) {
    for (std::size_t before = ~growth_; std::exchange(before, growth_) != growth_;) pass();
  }

  void add(Lazies& into, const Lazies& more) {
    work_.spend(4 + 16 * more.size());
    into.insert(more.begin(), more.end());
  }

  /// As add(), and also notes any growth, so that the sweeps go on.
  void grow(Lazies& into, const Lazies& more) {
    const std::size_t before = into.size();
    add(into, more);
    growth_ += into.size() - before;
  }

  void find_edges(ExprId id) {
    const Expr& node = exprs_[id];
    Edges found;
    if (node.kind == Kind::kRule) found = edges_[cfg_.rules[node.id].body];
    if (is_lazy(exprs_, id)) found.at_start = {id};
    bool is_at_start = true;
    bool follows_text = node.kind == Kind::kRepeat && node.count.max > 1;
    for (const ExprId child : exprs_.children(id)) {
      const bool is_required = node.kind == Kind::kSequence && !exprs_[child].is_nullable;
      if (is_required) {
        found.at_end.clear();
      } else if (follows_text) {
        add(found.at_end, edges_[child].at_start);
      }
      add(found.at_end, edges_[child].at_end);
      if (is_at_start) add(found.at_start, edges_[child].at_start);
      is_at_start &= !is_required;
      follows_text = node.kind == Kind::kSequence;
    }
    grow(edges_[id].at_start, found.at_start);
    grow(edges_[id].at_end, found.at_end);
  }

  ExprId cut(ExprId id, Around around) {
    const Expr node = exprs_[id];
    if (node.is_regular) return id;
    add(around.beside, edges_[id].at_start);
    if (node.is_nullable) add(around.beside, around.after);
    if (node.kind == Kind::kTerminal) return cut_terminal(id, around.beside);
    if (node.kind == Kind::kSequence) return cut_sequence(id, around);
    if (node.kind == Kind::kRule) {
      grow(around_[node.id].beside, around.beside);
      grow(around_[node.id].after, around.after);
    } else if (node.kind == Kind::kRepeat && node.count.max > 1) {
      add(around.beside, edges_[id].at_end);
      add(around.beside, around.after);
      add(around.after, edges_[id].at_start);
    }
    return exprs_.map_children(id, [&](ExprId child) { return cut(child, around); });
  }

  ExprId cut_sequence(ExprId id, const Around& around) {
    std::vector<ExprId> parts = exprs_.copy_children(id);
    std::vector<Lazies> after(parts.size(), around.after);
    for (std::size_t i = parts.size() - 1; i > 0; --i) {
      after[i - 1] = edges_[parts[i]].at_start;
      if (exprs_[parts[i]].is_nullable) add(after[i - 1], after[i]);
    }
    Lazies beside = around.beside;
    for (std::size_t i = 0; i < parts.size(); ++i) {
      const ExprId part = std::exchange(parts[i], cut(parts[i], {beside, after[i]}));
      if (!exprs_[part].is_nullable) beside.clear();
      add(beside, edges_[part].at_end);
    }
    return exprs_.sequence(parts);
  }

  ExprId cut_terminal(ExprId id, const Lazies& lazies) {
    const TerminalTraits traits = exprs_.traits_of(exprs_[id]);
    if (traits.is_ignored || lazies.size() == lazies.count(id)) return id;
    const auto [known, is_new] = cut_terminals_.try_emplace({id, lazies}, id);
    if (!is_new) return known->second;
    std::vector<ExprId> matches;
    for (const ExprId lazy : lazies) {
      if (lazy != id) matches.push_back(exprs_.children(lazy)[0]);
    }
    // A lazy rival keeps a match that ends at the very same place, so it loses only longer texts.
    const ExprId rest =
        exprs_.repeat(exprs_.chars(CharSet::all()), {.min = traits.is_lazy ? 1U : 0U});
    const ExprId ended = exprs_.sequence({exprs_.choice(matches), rest});
    const ExprId text = exprs_.children(id)[0];
    if (intersection(exprs_, text, ended, work_) == Expressions::kNothing) return id;
    return known->second = exprs_.terminal(difference(exprs_, text, ended, work_), traits);
  }

  Cfg& cfg_;
  Expressions& exprs_;
  WorkMeter& work_;
  std::vector<Edges> edges_;    // By expression.
  std::vector<Around> around_;  // By rule.
  std::size_t growth_ = 0;
  std::map<std::pair<ExprId, Lazies>, ExprId> cut_terminals_;
};

}  // namespace

bool cut_rivals_of_lazy_terminals(Cfg& cfg, WorkMeter& work) {
  bool has_lazy = false;
  for (ExprId id = 0; id < cfg.exprs.size(); ++id) has_lazy |= is_lazy(cfg.exprs, id);
  if (!has_lazy) return false;
  factor_prefixes(cfg, work);  // So that `"x" lazy | "x" TEXT` has one place after the "x".
  RivalCutter(cfg, work).run();
  return true;
}

}  // namespace maskwright::grammar
