// Turns left and right recursion into loops. A rule that refers to itself at the start or the end
// of an alternative is really a list of operands:
//
//   e: e "+" e | "-" e | e "!" | atom     is     e: operand ("+" operand)*
//                                                operand: "-"* atom "!"*
//
// That covers left recursion, right recursion and ambiguous operators at once. It pays because the
// parser's state is the same after each round of a loop, so its masks are found in the cache.
//
// Each rule is visited after the rules that it calls, and small or once-used rules are first
// inlined into their callers. That turns most indirect recursion into the direct kind, and shows
// the lexer what is regular. Each node is visited a few times.
#include "grammar/cfg/loops.h"

#include <algorithm>

namespace maskwright::grammar {
namespace {

using Kind = Expr::Kind;
constexpr ExprId kNothing = Expressions::kNothing;
constexpr ExprId kEmpty = Expressions::kEmpty;

// The largest bodies that are written into their callers.
constexpr std::uint32_t kInlinedEverywhere = 64;
constexpr std::uint32_t kInlinedOnce = 2048;
constexpr std::uint32_t kInlinedDepth = 64;

enum class Side : std::uint8_t { kLeft, kRight };

/// An expression, split by whether it has the rule at one side. For the left side, it equals
/// `rule beside | other`.
struct Split {
  ExprId beside = kNothing;
  ExprId other = kNothing;
};

class LoopMaker {
 public:
  LoopMaker(Cfg& cfg, WorkMeter& work)
      : cfg_(cfg),
        exprs_(cfg.exprs),
        work_(work),
        uses_(cfg.rules.size()),
        is_inlined_(cfg.rules.size()) {}

  void run() && {
    const std::vector<std::uint32_t> order = callees_first();
    for (const std::uint32_t id : order) {
      ExprId body = inlined(cfg_.rules[id].body);
      if (!cfg_.rules[id].capture) {
        body = as_loops(exprs_.rule(id), body);
        const Expr& node = exprs_[body];
        const bool is_small = node.size <= kInlinedEverywhere && !node.has_rules;
        const bool is_used_once = uses_[id] == 1 && node.size <= kInlinedOnce;
        is_inlined_[id] =
            node.depth <= kInlinedDepth &&
            (is_small || (is_used_once && std::ranges::count(callees(body), id) == 0));
      }
      cfg_.rules[id].body = body;
    }
  }

 private:
  /// The rules that a body refers to. A rule is listed once for each reference to it.
  std::vector<std::uint32_t> callees(ExprId body) {
    std::vector<std::uint32_t> found;
    seen_in_.resize(exprs_.size());
    ++round_;
    for (std::vector<ExprId> open{body}; !open.empty(); work_.spend(4)) {
      const ExprId id = open.back();
      open.pop_back();
      if (exprs_[id].kind == Kind::kRule) found.push_back(exprs_[id].id);
      if (exprs_[id].has_rules && std::exchange(seen_in_[id], round_) != round_)
        std::ranges::copy(exprs_.children(id), std::back_inserter(open));
    }
    return found;
  }

  /// Also counts each rule's uses by others, and empties the rules that the root does not reach.
  std::vector<std::uint32_t> callees_first() {
    struct Visit {
      std::uint32_t rule;
      std::vector<std::uint32_t> callees;
    };
    std::vector<std::uint32_t> order;
    std::vector<Visit> path{{Cfg::kRoot, callees(cfg_.rules[Cfg::kRoot].body)}};
    while (!path.empty()) {
      Visit& visit = path.back();
      if (visit.callees.empty()) {
        order.push_back(visit.rule);
        path.pop_back();
        continue;
      }
      const std::uint32_t callee = visit.callees.back();
      visit.callees.pop_back();
      if (callee != visit.rule && ++uses_[callee] == 1)
        path.push_back({callee, callees(cfg_.rules[callee].body)});
    }
    for (std::uint32_t id = Cfg::kRoot + 1; id < uses_.size(); ++id) {
      if (uses_[id] == 0) cfg_.rules[id] = {};
    }
    return order;
  }

  ExprId inlined(ExprId id) {
    const Expr node = exprs_[id];
    if (node.kind == Kind::kRule) return is_inlined_[node.id] ? cfg_.rules[node.id].body : id;
    if (!node.has_rules) return id;
    return inlined_.of(id, [&] {
      work_.spend(16 * exprs_.children(id).size());
      return exprs_.map_children(id, [&](ExprId child) { return inlined(child); });
    });
  }

  Split split(ExprId id, ExprId rule, Side side) {
    const Expr node = exprs_[id];
    if (id == rule) return {.beside = kEmpty};
    if (!node.has_rules || node.kind == Kind::kRule) return {.other = id};
    std::vector<ExprId> children = exprs_.copy_children(id);
    work_.spend(16 * children.size());
    if (node.kind == Kind::kSequence) {
      ExprId& edge = side == Side::kLeft ? children.front() : children.back();
      const auto [beside, other] = split(edge, rule, side);
      if (beside == kNothing) return {.other = id};
      const auto with_edge = [&](ExprId part) {
        edge = part;
        return exprs_.sequence(children);
      };
      return {with_edge(beside), with_edge(other)};
    }
    if (node.kind == Kind::kRepeat) {
      if (node.count.max > 1) return {.other = id};
      children.push_back(kEmpty);
    }
    std::vector<ExprId> besides;
    for (ExprId& child : children) {
      const auto [beside, other] = split(child, rule, side);
      if (beside != kNothing) besides.push_back(beside);
      child = other;
    }
    if (besides.empty()) return {.other = id};
    return {exprs_.choice(besides), exprs_.choice(children)};
  }

  /// Drops the repeats of an expression that is about to be repeated anyway: `(x*)*` is `x*`.
  ExprId unlooped(ExprId id) {
    const Expr node = exprs_[id];
    if (node.kind == Kind::kRepeat && node.count.min <= 1) return unlooped(exprs_.children(id)[0]);
    if (node.kind != Kind::kChoice || !node.has_rules) return id;
    work_.spend(16 * exprs_.children(id).size());
    return exprs_.map_children(id, [&](ExprId child) { return unlooped(child); });
  }

  ExprId as_loops(ExprId rule, ExprId body) {
    const auto [tails, heads] = split(body, rule, Side::kLeft);
    const auto [prefixes, atoms] = split(heads, rule, Side::kRight);
    const auto [infixes, postfixes] = split(unlooped(tails), rule, Side::kRight);
    const auto any_of = [&](ExprId id) { return exprs_.repeat(id, {}); };
    ExprId operand = exprs_.sequence({any_of(prefixes), atoms, any_of(postfixes)});
    if (infixes == kNothing) return operand;
    if (infixes == kEmpty) return exprs_.repeat(operand, {.min = 1});
    if (exprs_[operand].size > kInlinedEverywhere || exprs_[operand].has_rules) {
      cfg_.rules.push_back({.body = operand});
      is_inlined_.push_back(false);
      operand = exprs_.rule(static_cast<std::uint32_t>(cfg_.rules.size() - 1),
                            exprs_[operand].is_nullable);
    }
    return exprs_.sequence({operand, any_of(exprs_.sequence({infixes, operand}))});
  }

  Cfg& cfg_;
  Expressions& exprs_;
  WorkMeter& work_;
  std::vector<std::uint32_t> uses_;
  std::vector<bool> is_inlined_;
  Rewrites inlined_;
  std::vector<std::uint32_t> seen_in_;  // By expression, the last callees() call to visit it.
  std::uint32_t round_ = 0;
};

}  // namespace

void turn_recursion_into_loops(Cfg& cfg, WorkMeter& work) { LoopMaker(cfg, work).run(); }

}  // namespace maskwright::grammar
