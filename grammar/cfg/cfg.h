// A context-free grammar over characters and holes. A hole is a part that another machine reads,
// such as a `%json` value or a named token.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "grammar/cfg/expressions.h"

namespace maskwright::grammar {

struct Nonterminal {
  ExprId body = Expressions::kNothing;
  std::optional<std::string> capture;   ///< The name of its spans.
  ExprId suffix = Expressions::kEmpty;  ///< The body's regular end, outside a span's content.
};

struct Cfg {
  /// Its body is the whole output and then the hole kExit. No rule refers to it.
  static constexpr std::uint32_t kRoot = 0;
  /// Stands for whatever follows the grammar.
  static constexpr std::uint32_t kExit = 0;

  Expressions exprs;
  std::vector<Nonterminal> rules;
  ExprId root = 0;            ///< The symbol of kRoot.
  std::vector<ExprId> holes;  ///< The symbol of each hole.

  /// Replaces each rule's body by rewrite(body).
  template <class Rewrite>
  void rewrite_bodies(Rewrite rewrite) {
    for (Nonterminal& rule : rules) rule.body = rewrite(rule.body);
  }
  bool has_captures() const;
  std::size_t memory_bytes() const {
    return exprs.memory_bytes() + rules.size() * sizeof(Nonterminal);
  }
};

/// Above any price of a derivation. Sums and products stop just short of it.
inline constexpr std::int64_t kUnderivable = std::int64_t{1} << 36U;

/// `count` times a price.
inline std::int64_t times(std::uint32_t count, std::int64_t price) {
  return count > 0 && price > kUnderivable / count ? kUnderivable : count * price;
}

/// For each expression, the price of its cheapest derivation, or kUnderivable. price(id) must give
/// the price of each set, literal, graph and hole. For a terminal, it gives the extra that is added
/// to a match that is not empty.
std::vector<std::int64_t> cheapest_derivations(const Cfg& cfg,
                                               const std::function<std::int64_t(ExprId)>& price);

/// Removes all that derives nothing, and tells the expressions which of them are nullable.
void prune(Cfg& cfg);

/// For each expression, whether it has a use after which the output cannot end.
std::vector<bool> needs_more_after(const Cfg& cfg);

}  // namespace maskwright::grammar
