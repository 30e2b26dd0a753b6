#include "fsm/parser/expression_costs.h"

#include <algorithm>
#include <string>

namespace maskwright::fsm {
namespace {

using grammar::ExprId;
using Kind = grammar::Expr::Kind;

static_assert(grammar::kUnderivable == kUnaffordable);

/// The most bytes that can be missing from a character in UTF-8.
constexpr Cost kLongestRest = 3;

/// Which expressions some rule uses. The others are garbage from earlier passes.
std::vector<bool> in_use(const grammar::Cfg& cfg) {
  std::vector<bool> is_used(cfg.exprs.size());
  for (const grammar::Nonterminal& rule : cfg.rules) is_used[rule.body] = true;
  for (ExprId id = cfg.exprs.size(); id-- > 0;) {
    for (const ExprId child : cfg.exprs.children(id))
      is_used[child] = is_used[child] || is_used[id];
  }
  return is_used;
}

}  // namespace

ExpressionCosts::ExpressionCosts(const grammar::Cfg& cfg, const TokenTrie& trie,
                                 std::span<const Cost> holes)
    : exprs_(cfg.exprs), most_(exprs_.size()), first_rests_(exprs_.size()) {
  const std::vector<bool> is_used = in_use(cfg);
  least_ = grammar::cheapest_derivations(cfg, [&](ExprId id) -> Cost {
    const grammar::Expr& node = exprs_[id];
    if (!is_used[id]) return 1;
    switch (node.kind) {
      case Kind::kChars: return grammar::utf8_size(exprs_.set_of(node).ranges()[0].first);
      case Kind::kLiteral: return measure_literal(id, trie);
      case Kind::kGraph: return rest(id, grammar::CharGraph::kStart);
      case Kind::kHole: return holes[node.id];
      default: return at_end(id);
    }
  });
  for (ExprId id = 0; id < exprs_.size(); ++id) {
    if (!is_used[id]) continue;
    if (exprs_[id].kind == Kind::kSequence) measure_sequence(id);
    most_[id] = std::min(find_most(id), kUnaffordable);
  }
}

/// Only tokens that start and end between characters count. Otherwise a character costs its bytes.
Cost ExpressionCosts::measure_literal(ExprId id, const TokenTrie& trie) {
  std::string bytes;
  std::vector<std::size_t> starts;
  for (const char32_t c : exprs_.text_of(exprs_[id])) {
    starts.push_back(bytes.size());
    grammar::spell(c, grammar::Spelling::kBare, bytes);
  }
  starts.push_back(bytes.size());
  std::vector<Cost> from_byte(bytes.size() + 1, kUnaffordable);
  from_byte.back() = 0;
  for (std::size_t i = starts.size() - 1; i-- > 0;) {
    Cost best = static_cast<Cost>(starts[i + 1] - starts[i]) + from_byte[starts[i + 1]];
    trie.follow(std::string_view(bytes).substr(starts[i]),
                [&](const TokenTrie::Node& node, std::size_t size) {
                  if (!trie.own_tokens(node).empty())
                    best = std::min(best, 1 + from_byte[starts[i] + size]);
                });
    from_byte[starts[i]] = best;
  }
  first_rests_[id] = rests_.size();
  for (const std::size_t start : starts) rests_.push_back(from_byte[start]);
  return from_byte[0];
}

void ExpressionCosts::measure_sequence(ExprId id) {
  const std::span<const ExprId> parts = exprs_.children(id);
  const std::size_t first = first_rests_[id] = rests_.size();
  rests_.resize(first + parts.size() + 1);
  for (std::size_t i = parts.size(); i-- > 0;)
    rests_[first + i] = std::min(least_[parts[i]] + rests_[first + i + 1], kUnaffordable);
}

Cost ExpressionCosts::find_most(ExprId id) const {
  const grammar::Expr& node = exprs_[id];
  Cost most = least_[id];
  if (node.kind == Kind::kChars) return std::max(most, kLongestRest);
  if (node.kind == Kind::kGraph) return exprs_.graph_of(node).most_bytes_to_end() + kLongestRest;
  if (node.kind == Kind::kLiteral) {
    return std::ranges::max(std::span(rests_).subspan(first_rests_[id], node.length)) +
           kLongestRest;
  }
  std::uint32_t done = 0;
  for (const ExprId child : exprs_.children(id))
    most = std::max(most, most_[child] + (node.kind == Kind::kChoice     ? 0
                                          : node.kind == Kind::kTerminal ? at_end(id)
                                                                         : rest(id, ++done)));
  return most;
}

Cost ExpressionCosts::rest(ExprId id, std::uint32_t progress) const {
  switch (const grammar::Expr& node = exprs_[id]; node.kind) {
    case Kind::kLiteral:
    case Kind::kSequence: return rests_[first_rests_[id] + progress];
    case Kind::kGraph: return exprs_.graph_of(node).bytes_to_end(progress);
    case Kind::kRepeat:
      return grammar::times(node.count.min - std::min(progress, node.count.min),
                            least_[exprs_.children(id)[0]]);
    default: return least_[id];
  }
}

Cost ExpressionCosts::at_end(ExprId symbol) const {
  const grammar::Expr& node = exprs_[symbol];
  return node.kind == Kind::kTerminal && exprs_.traits_of(node).blanks != 0 ? 1 : 0;
}

std::size_t ExpressionCosts::memory_bytes() const {
  return (least_.size() + most_.size() + first_rests_.size() + rests_.size()) * sizeof(Cost);
}

}  // namespace maskwright::fsm
