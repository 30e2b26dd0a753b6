#include "grammar/cfg/positions.h"

#include <algorithm>
#include <array>

namespace maskwright::grammar {

using Kind = Expr::Kind;

PositionId Positions::at(ExprId expr, std::uint32_t progress, PositionId next) {
  const PositionId id = keys_.intern(std::array{expr, progress, next});
  if (id < positions_.size()) return id;
  const Position position{expr, progress, next,
                          next == kNoPosition ? expr : positions_[next].owner};
  const bool is_optional = has_optional_count(position);
  const bool follows_shape = !position.is_end() && shapes_[next] != kNoShape;
  shapes_.push_back(!is_optional && !follows_shape
                        ? kNoShape
                        : shape_keys_.intern(std::array{expr, is_optional ? kUnbounded : progress,
                                                        follows_shape ? shapes_[next] : kNoShape,
                                                        follows_shape ? kNoPosition : next}));
  positions_.push_back(position);
  seen_in_.push_back(0);
  return id;
}

bool Positions::has_optional_count(const Position& position) const {
  if (position.is_end()) return false;
  const Expr& node = exprs_[position.expr];
  return node.kind == Kind::kRepeat && node.count.max != kUnbounded && node.count.max > 1 &&
         position.progress >= node.count.min;
}

void Positions::close(std::vector<PositionId>& positions, std::vector<PositionId>* repeats) {
  ++round_;
  open_.swap(positions);
  while (!open_.empty()) {
    const PositionId id = open_.back();
    open_.pop_back();
    if (std::exchange(seen_in_[id], round_) != round_) expand(id, positions, repeats);
  }
  drop_dominated(positions);
  std::ranges::sort(positions);
}

void Positions::expand(PositionId id, std::vector<PositionId>& leaves,
                       std::vector<PositionId>* repeats) {
  const auto [expr, progress, next, owner] = positions_[id];
  if (next == kNoPosition) return leaves.push_back(id);
  const Expr& node = exprs_[expr];
  const std::span<const ExprId> children = exprs_.children(expr);
  if (node.kind == Kind::kSequence) {
    const PositionId rest = progress + 1 < children.size() ? at(expr, progress + 1, next) : next;
    open_.push_back(children.empty() ? next : at(children[progress], 0, rest));
  } else if (node.kind == Kind::kChoice) {
    for (const ExprId child : children) open_.push_back(at(child, 0, next));
  } else if (node.kind == Kind::kRepeat) {
    if (progress >= node.count.min) open_.push_back(next);
    if (repeats != nullptr) repeats->push_back(id);
    const bool stops_counting = node.count.max == kUnbounded && progress >= node.count.min;
    const bool is_last = progress + 1 == node.count.max;
    const PositionId after = is_last ? next : at(expr, progress + (stops_counting ? 0 : 1), next);
    // A repeat that reads nothing only uses up the count.
    if (exprs_[children[0]].is_nullable && !is_last) seen_in_[after] = round_;
    open_.push_back(at(children[0], 0, after));
  } else if (node.kind == Kind::kGraph) {
    const CharGraph& graph = exprs_.graph_of(node);
    if (!graph.edges(progress).empty()) leaves.push_back(id);
    if (graph.is_accepting(progress)) open_.push_back(next);
  } else {
    leaves.push_back(id);
    if (node.is_nullable) open_.push_back(next);
  }
}

/// For positions of one shape.
bool Positions::has_lower_counts(PositionId a, PositionId b) const {
  for (; a != b; a = positions_[a].next, b = positions_[b].next) {
    if (positions_[a].progress > positions_[b].progress) return false;
  }
  return true;
}

/// `("a" | "aa"){0,1000}` can read one text with many different counts. The position with the
/// lowest count accepts every continuation that the others do, so they are dropped.
void Positions::drop_dominated(std::vector<PositionId>& leaves) const {
  const auto has_no_shape = [&](PositionId id) { return shapes_[id] == kNoShape; };
  const auto shaped = std::ranges::partition(leaves, has_no_shape);
  if (shaped.size() < 2) return;
  std::ranges::sort(shaped, {}, [&](PositionId id) { return shapes_[id]; });
  auto alike = shaped.begin();  // From here to `kept` are those of the current shape.
  auto kept = alike;
  for (const PositionId id : shaped) {
    if (alike != kept && shapes_[*alike] != shapes_[id]) alike = kept;
    if (std::any_of(alike, kept, [&](PositionId other) { return has_lower_counts(other, id); }))
      continue;
    kept =
        std::remove_if(alike, kept, [&](PositionId other) { return has_lower_counts(id, other); });
    *kept++ = id;
  }
  leaves.erase(kept, leaves.end());
}

void Positions::step(PositionId leaf, CharRange chars, std::vector<PositionId>& into) {
  const auto [expr, progress, next, owner] = positions_[leaf];
  if (next == kNoPosition) return;
  const Expr& node = exprs_[expr];
  if (node.kind == Kind::kGraph) {
    for (const CharGraph::Edge& edge : exprs_.graph_of(node).edges(progress, chars))
      into.push_back(at(expr, edge.target, next));
    return;
  }
  bool reads = false;
  for_each_range(leaf, chars, [&](CharRange /*part*/) { reads = true; });
  if (reads) into.push_back(progress + 1 < node.length ? at(expr, progress + 1, next) : next);
}

std::vector<PositionId> Positions::leaves_after(ExprId body, ExprId owner,
                                                std::u32string_view text) {
  std::vector<PositionId> leaves{start(body, owner)};
  close(leaves);
  for (const char32_t c : text) {
    if (leaves.empty()) break;
    for (const PositionId leaf : std::exchange(leaves, {})) step(leaf, {c, c}, leaves);
    close(leaves);
  }
  return leaves;
}

bool Positions::has_end(std::span<const PositionId> leaves) const {
  return std::ranges::any_of(leaves, [&](PositionId id) { return positions_[id].is_end(); });
}

std::size_t Positions::memory_bytes() const {
  return keys_.memory_bytes() + shape_keys_.memory_bytes() +
         size() * (sizeof(Position) + sizeof(shapes_[0]) + sizeof(seen_in_[0]));
}

}  // namespace maskwright::grammar
