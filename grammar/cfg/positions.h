// The states of the nondeterministic automaton of some expressions, made as they are reached.
//
// A position is an expression, how far into it the reading is, and the position that follows it. In
// `("ab"){2,5} "c"`, after `aba`, that is
//
//   ("ab", 1 character)  ->  (the repeat, 2 done)  ->  (the sequence, 1 part done)  ->  the end.
//
// So a count is a number in a position, and `x{0,50000}` costs only what an output uses of it.
//
// A leaf is a position that reads a character or a symbol, or is an end. The lexer's states are
// sets of leaves inside terminals, and the parser's are sets of leaves inside rules.
//
// Invariant: equal positions have one id, and a position's id is above that of the one after it.
#pragma once

#include <cstdint>
#include <vector>

#include "grammar/cfg/expressions.h"
#include "grammar/text/ascii_set.h"

namespace maskwright::grammar {

using PositionId = std::uint32_t;
inline constexpr PositionId kNoPosition = ~0U;

struct Position {
  ExprId expr = 0;
  std::uint32_t progress = 0;  ///< Characters, parts or repeats that are done, or a graph's state.
  PositionId next = kNoPosition;
  ExprId owner = 0;  ///< The symbol whose end this leads to.

  bool is_end() const { return next == kNoPosition; }
};

class Positions {
 public:
  /// They must outlive this. More may be added to them meanwhile.
  explicit Positions(const Expressions& exprs) : exprs_(exprs) {}

  const Expressions& exprs() const { return exprs_; }
  const Position& operator[](PositionId id) const { return positions_[id]; }
  PositionId size() const { return keys_.size(); }

  /// Before `body`, which leads to the end of `owner`.
  PositionId start(ExprId body, ExprId owner) { return at(body, 0, at(owner, 0, kNoPosition)); }

  /// Replaces positions by the leaves that they reach without reading, sorted. Adds the repeats on
  /// the way to `repeats`, if that is given.
  void close(std::vector<PositionId>& positions, std::vector<PositionId>* repeats = nullptr);

  // For leaves that read characters, and for ends.

  /// Adds the positions that follow one of `chars`.
  void step(PositionId leaf, CharRange chars, std::vector<PositionId>& into);
  /// Calls visit(chars) for what the leaf reads of `within`.
  template <class Visit>
  void for_each_range(PositionId leaf, CharRange within, Visit visit) const;

  // For regular expressions.

  std::vector<PositionId> leaves_after(ExprId body, ExprId owner, std::u32string_view text);
  bool has_end(std::span<const PositionId> leaves) const;
  bool matches(ExprId expr, std::u32string_view text) {
    return has_end(leaves_after(expr, expr, text));
  }

  std::size_t memory_bytes() const;

 private:
  static constexpr std::uint32_t kNoShape = ~0U;

  PositionId at(ExprId expr, std::uint32_t progress, PositionId next);
  void expand(PositionId id, std::vector<PositionId>& leaves, std::vector<PositionId>* repeats);
  bool has_optional_count(const Position& position) const;
  bool has_lower_counts(PositionId a, PositionId b) const;
  void drop_dominated(std::vector<PositionId>& leaves) const;

  const Expressions& exprs_;
  ListInterner<std::uint32_t> keys_;
  std::vector<Position> positions_;
  /// Positions that differ only in how far their repeats are past the minimum share a shape id.
  ListInterner<std::uint32_t> shape_keys_;
  std::vector<std::uint32_t> shapes_;

  // Scratch, for close().
  std::vector<PositionId> open_;
  std::vector<std::uint64_t> seen_in_;  // By position, the last round that came to it.
  std::uint64_t round_ = 0;
};

template <class Visit>
void Positions::for_each_range(PositionId leaf, CharRange within, Visit visit) const {
  const Position position = positions_[leaf];
  if (position.is_end()) return;
  const Expr& node = exprs_[position.expr];
  if (node.kind == Expr::Kind::kChars) return exprs_.set_of(node).for_each_within(within, visit);
  if (node.kind == Expr::Kind::kLiteral) {
    const char32_t c = exprs_.text_of(node)[position.progress];
    if (within.first <= c && c <= within.last) visit(CharRange{c, c});
    return;
  }
  for (const CharGraph::Edge& edge : exprs_.graph_of(node).edges(position.progress, within))
    visit(CharRange{std::max(edge.chars.first, within.first),
                    std::min(edge.chars.last, within.last)});
}

}  // namespace maskwright::grammar
