// Finds the cheapest derivation of every expression, by Knuth's generalisation of Dijkstra's
// algorithm.
//
// Expressions are settled from the cheapest up. A choice is settled as soon as one of its children
// is, and a sequence once all of them are. In `s: "(" s ")" | "x"`, at one for each character,
// `"x"` settles `s` at 1, and that settles the sequence at 3. An expression that is never settled
// derives nothing.
//
// Invariant: each price depends only on prices that were settled before it, so following the
// cheapest choices cannot go in a circle. It takes O(n log n) for n nodes and children.
#include "grammar/cfg/cfg.h"

#include <algorithm>
#include <numeric>
#include <queue>
#include <ranges>

namespace maskwright::grammar {
namespace {

using Kind = Expr::Kind;

/// For each expression, the nodes that it is a child of, and the rules that it is the body of.
class Parents {
 public:
  explicit Parents(const Cfg& cfg) : firsts_(cfg.exprs.size() + 1) {
    for_each_pair(cfg, [&](ExprId child, ExprId /*parent*/) { ++firsts_[child]; });
    std::partial_sum(firsts_.begin(), firsts_.end(), firsts_.begin());
    parents_.resize(firsts_.back());
    for_each_pair(cfg, [&](ExprId child, ExprId parent) { parents_[--firsts_[child]] = parent; });
  }

  std::span<const ExprId> of(ExprId id) const {
    return std::span(parents_).subspan(firsts_[id], firsts_[id + 1] - firsts_[id]);
  }

 private:
  template <class Visit>
  static void for_each_pair(const Cfg& cfg, Visit visit) {
    for (ExprId id = 0; id < cfg.exprs.size(); ++id) {
      if (cfg.exprs[id].kind == Kind::kRule) visit(cfg.rules[cfg.exprs[id].id].body, id);
      for (const ExprId child : cfg.exprs.children(id)) visit(child, id);
    }
  }

  std::vector<std::size_t> firsts_;
  std::vector<ExprId> parents_;
};

}  // namespace

bool Cfg::has_captures() const {
  return std::ranges::any_of(rules,
                             [](const Nonterminal& rule) { return rule.capture.has_value(); });
}

std::vector<std::int64_t> cheapest_derivations(const Cfg& cfg,
                                               const std::function<std::int64_t(ExprId)>& price) {
  const Expressions& exprs = cfg.exprs;
  using Offer = std::pair<std::int64_t, ExprId>;
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> queue;
  const auto offer = [&](std::int64_t cost, ExprId id) {
    queue.emplace(std::min(cost, kUnderivable - 1), id);
  };
  offer(0, Expressions::kEmpty);
  for (ExprId id = 0; id < exprs.size(); ++id) {
    const Expr& node = exprs[id];
    if (node.kind == Kind::kRepeat && node.count.min == 0) offer(0, id);
    if (node.kind <= Kind::kGraph || node.kind == Kind::kHole) offer(price(id), id);
  }

  const Parents parents(cfg);
  std::vector<std::int64_t> settled(exprs.size(), kUnderivable);
  std::vector<std::pair<std::size_t, std::int64_t>> parts(
      exprs.size());  // How many, and their sum.
  while (!queue.empty()) {
    const auto [cost, id] = queue.top();
    queue.pop();
    if (settled[id] != kUnderivable) continue;
    settled[id] = cost;
    for (const ExprId parent : parents.of(id)) {
      const Expr& node = exprs[parent];
      auto& [count, sum] = parts[parent];
      sum += cost;
      if (++count != (node.kind == Kind::kSequence ? exprs.children(parent).size() : 1)) continue;
      if (node.kind == Kind::kRepeat) sum = times(node.count.min, cost);
      offer(node.kind == Kind::kTerminal && cost > 0 ? sum + price(parent) : sum, parent);
    }
  }
  return settled;
}

void prune(Cfg& cfg) {
  Expressions& exprs = cfg.exprs;
  const std::vector<std::int64_t> lengths =
      cheapest_derivations(cfg, [&](ExprId id) { return exprs[id].is_nullable ? 0 : 1; });
  for (ExprId id = 0; id < lengths.size(); ++id) {
    if (lengths[id] == 0) exprs.set_nullable(id);
  }
  Rewrites rewrites;
  const std::function<ExprId(ExprId)> pruned = [&](ExprId id) {
    if (lengths[id] == kUnderivable) return Expressions::kNothing;
    if (!exprs[id].has_rules) return id;
    return rewrites.of(id, [&] { return exprs.map_children(id, std::cref(pruned)); });
  };
  cfg.rewrite_bodies(std::cref(pruned));
}

std::vector<bool> needs_more_after(const Cfg& cfg) {
  const Expressions& exprs = cfg.exprs;
  std::vector<bool> is_last(exprs.size());
  std::vector<bool> is_followed(exprs.size());
  for (std::vector open{std::pair(cfg.root, false)}; !open.empty();) {
    auto [id, has_more] = open.back();
    open.pop_back();
    std::vector<bool>& seen = has_more ? is_followed : is_last;
    if (seen[id]) continue;
    seen[id] = true;
    const Expr& node = exprs[id];
    if (node.kind == Kind::kRule) open.emplace_back(cfg.rules[node.id].body, has_more);
    has_more |= node.kind == Kind::kRepeat && node.count.min > 1;
    for (const ExprId child : std::views::reverse(exprs.children(id))) {
      open.emplace_back(child, has_more);
      has_more |= node.kind == Kind::kSequence && !exprs[child].is_nullable &&
                  child != cfg.holes[Cfg::kExit];
    }
  }
  return is_followed;
}

}  // namespace maskwright::grammar
