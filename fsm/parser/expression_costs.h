// How many tokens it takes to finish each expression of a grammar, from each point in it.
//
// A character of a set or a graph costs a token for each of its bytes, and a literal is tokenised
// optimally from each of its characters on. So `"SELECT" [a-z]+` costs 2, if `SELECT` is a token. A
// terminal that can bar what follows it (lexer.h) costs one more, for a blank. No token is counted
// across two expressions. So a cost is an upper bound, and the first token of the cheapest
// continuation lowers it.
#pragma once

#include <span>
#include <vector>

#include "fsm/vocabulary/cost.h"
#include "fsm/vocabulary/token_trie.h"
#include "grammar/cfg/cfg.h"

namespace maskwright::fsm {

class ExpressionCosts {
 public:
  /// `holes` has the cost of each hole. The grammar must outlive this.
  ExpressionCosts(const grammar::Cfg& cfg, const TokenTrie& trie, std::span<const Cost> holes);

  Cost least(grammar::ExprId id) const { return least_[id]; }
  /// The cost of the rest, given a Position's `progress`.
  Cost rest(grammar::ExprId id, std::uint32_t progress) const;
  /// For a terminal or a rule, what its end costs.
  Cost at_end(grammar::ExprId symbol) const;
  /// For a terminal, an upper bound from anywhere in it, even inside a character.
  Cost most(grammar::ExprId id) const { return most_[id]; }

  std::size_t memory_bytes() const;

 private:
  Cost measure_literal(grammar::ExprId id, const TokenTrie& trie);
  void measure_sequence(grammar::ExprId id);
  Cost find_most(grammar::ExprId id) const;

  const grammar::Expressions& exprs_;
  std::vector<Cost> least_;
  std::vector<Cost> most_;
  /// For a literal or a sequence, where its costs start in `rests_`. The last is for its end.
  std::vector<std::size_t> first_rests_;
  std::vector<Cost> rests_;
};

}  // namespace maskwright::fsm
