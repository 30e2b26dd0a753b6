#include "grammar/cfg/expressions.h"

#include <algorithm>
#include <string>

namespace maskwright::grammar {
namespace {

using Kind = Expr::Kind;

/// Longer lists and literals are not copied into their parents, since `b: a a`, `c: b b` and so on
/// would double them each time.
constexpr std::size_t kMostCopied = 64;

std::uint32_t capped(std::uint64_t count) {
  return static_cast<std::uint32_t>(std::min<std::uint64_t>(count, kUnbounded));
}

}  // namespace

Expressions::Expressions(CharSet writable) : writable_(std::move(writable)) {
  add({.kind = Kind::kChoice});
  add({.kind = Kind::kSequence});
}

ExprId Expressions::add(Expr node, std::span<const ExprId> children) {
  key_ = {static_cast<std::uint32_t>(node.kind), node.id, node.count.min, node.count.max};
  key_.insert(key_.end(), children.begin(), children.end());
  const ExprId id = keys_.intern(key_);
  if (id < nodes_.size()) return id;
  derive(node, children);
  nodes_.push_back(node);
  limits::kExpressionDepth.check(node.depth);
  return id;
}

void Expressions::derive(Expr& node, std::span<const ExprId> children) const {
  std::uint64_t size = 0;
  std::uint64_t length = 0;
  std::size_t nullable = 0;
  bool are_singles_required = true;  // Each child that cannot be empty has single characters.
  for (const ExprId id : children) {
    const Expr& child = nodes_[id];
    node.is_regular &= child.is_regular;
    node.has_rules |= child.has_rules;
    node.has_single_chars |= child.has_single_chars;
    node.has_run |= child.has_run;
    node.depth = std::max<std::uint16_t>(node.depth, child.depth + 1);
    size += child.size;
    length += child.length;
    nullable += child.is_nullable ? 1 : 0;
    are_singles_required &= child.is_nullable || child.has_single_chars;
  }
  if (!children.empty()) node.size = capped(size);
  const auto has_first_length = [&](ExprId id) {
    return nodes_[id].length == nodes_[children[0]].length;
  };
  if (node.kind == Kind::kSequence) {
    node.is_nullable = nullable == children.size();
    node.has_single_chars &= are_singles_required && nullable + 1 >= children.size();
    node.length = capped(length);
  } else if (node.kind == Kind::kChoice) {
    node.is_nullable = nullable > 0;
    if (!children.empty() && std::ranges::all_of(children, has_first_length))
      node.length = nodes_[children[0]].length;
  } else if (node.kind == Kind::kRepeat) {
    node.is_nullable = node.count.min == 0;
    node.has_single_chars &= node.count.min <= 1;
    if (node.count.min == node.count.max) node.length = capped(length * node.count.min);
  } else if (node.is_symbol()) {
    node.is_nullable |= nullable > 0;
    node.is_regular = node.has_run = false;
    node.size = 1;
  }
  node.has_single_chars &= node.is_regular;
  node.has_run |= node.is_run();
}

ExprId Expressions::chars(const CharSet& set) {
  CharSet kept = set.intersection(writable_);
  if (kept.ranges().empty()) return kNothing;
  const auto [entry, is_new] = set_ids_.try_emplace(std::move(kept), sets_.size());
  if (is_new) sets_.push_back(&entry->first);
  return add({.kind = Kind::kChars, .id = entry->second, .has_single_chars = true, .length = 1});
}

ExprId Expressions::literal(std::u32string_view text) {
  if (text.size() < 2) return text.empty() ? kEmpty : chars(CharSet::of(text[0]));
  if (!std::ranges::all_of(text, [&](char32_t c) { return writable_.contains(c); }))
    return kNothing;
  return add({.kind = Kind::kLiteral, .id = literals_.intern(text), .length = capped(text.size())});
}

ExprId Expressions::graph(CharGraph::Draft draft) {
  CharGraph trim(std::move(draft));
  if (trim.is_empty()) return kNothing;
  if (trim.edges(CharGraph::kStart).empty()) return kEmpty;
  const bool is_nullable = trim.is_accepting(CharGraph::kStart);
  graphs_.push_back(std::move(trim));
  return add({.kind = Kind::kGraph, .id = capped(graphs_.size() - 1), .is_nullable = is_nullable});
}

std::vector<ExprId> Expressions::flattened(std::span<const ExprId> parts, Kind kind) const {
  std::vector<ExprId> flat;
  for (const ExprId part : parts) {
    if (nodes_[part].kind == kind && children(part).size() <= kMostCopied) {
      flat.insert(flat.end(), children(part).begin(), children(part).end());
    } else {
      flat.push_back(part);
    }
  }
  return flat;
}

/// Empty unless the expression derives one text.
std::u32string Expressions::as_short_text(ExprId id) const {
  const Expr& node = nodes_[id];
  if (node.kind == Kind::kLiteral && node.length <= kMostCopied)
    return {text_of(node).begin(), text_of(node).end()};
  if (node.kind != Kind::kChars) return {};
  const std::span<const CharRange> ranges = set_of(node).ranges();
  return ranges[0].first == ranges.back().last ? std::u32string(1, ranges[0].first) : U"";
}

ExprId Expressions::sequence(std::span<const ExprId> parts) {
  if (std::ranges::count(parts, kNothing) > 0) return kNothing;
  if (parts.size() == 1) return parts[0];
  std::vector<ExprId> joined;
  std::u32string text;
  for (const ExprId part : flattened(parts, Kind::kSequence)) {
    const std::u32string more = as_short_text(part);
    text += more;
    if (!more.empty()) continue;
    if (!text.empty()) joined.push_back(literal(std::exchange(text, {})));
    joined.push_back(part);
  }
  if (!text.empty()) joined.push_back(literal(text));
  return joined.size() == 1 ? joined[0] : add({.kind = Kind::kSequence}, joined);
}

ExprId Expressions::choice(std::span<const ExprId> options) {
  if (options.size() == 1) return options[0];
  std::vector<ExprId> kept = flattened(options, Kind::kChoice);
  sort_unique(kept);
  const auto is_set = [&](ExprId id) { return nodes_[id].kind == Kind::kChars; };
  if (std::ranges::count_if(kept, is_set) > 1) {
    std::vector<CharRange> ranges;
    for (const ExprId id : kept) {
      if (is_set(id)) std::ranges::copy(set_of(nodes_[id]).ranges(), std::back_inserter(ranges));
    }
    std::erase_if(kept, is_set);
    const ExprId merged = chars(CharSet(std::move(ranges)));
    kept.insert(std::ranges::lower_bound(kept, merged), merged);
  }
  return kept.size() == 1 ? kept[0] : add({.kind = Kind::kChoice}, kept);
}

ExprId Expressions::repeat(ExprId child, CountRange count) {
  if (nodes_[child].is_nullable) count.min = 0;
  if (child == kNothing) return count.min == 0 ? kEmpty : kNothing;
  if (child == kEmpty || count.max == 0) return kEmpty;
  // A rule may be nullable only through this very repeat, as in `y ::= "a"* y?`.
  const bool is_surely_nullable = nodes_[child].is_nullable && !nodes_[child].has_rules;
  if (count.max == 1 && (count.min == 1 || is_surely_nullable)) return child;
  // `(x+)*` and `(x?)+` are `x*`.
  const Expr& inner = nodes_[child];
  if (inner.kind == Kind::kRepeat && inner.count.min <= 1 && count.min <= 1 &&
      (count.max == kUnbounded || inner.count.max == kUnbounded))
    return repeat(children(child)[0], {.min = count.min});
  return add({.kind = Kind::kRepeat, .count = count}, {&child, 1});
}

ExprId Expressions::terminal(ExprId child, const TerminalTraits& traits) {
  if (child == kNothing || child == kEmpty) return child;
  limits::kTerminalSize.check(nodes_[child].size);
  const auto [entry, is_new] = trait_ids_.try_emplace(traits, traits_.size());
  if (is_new) traits_.push_back(traits);
  return add({.kind = Kind::kTerminal, .id = entry->second}, {&child, 1});
}

ExprId Expressions::rule(std::uint32_t id, bool is_nullable) {
  return add({.kind = Kind::kRule, .id = id, .is_nullable = is_nullable, .has_rules = true});
}

ExprId Expressions::hole(std::uint32_t id) { return add({.kind = Kind::kHole, .id = id}); }

ExprId Expressions::with_children(ExprId id, std::span<const ExprId> children) {
  switch (const Expr node = nodes_[id]; node.kind) {
    case Kind::kSequence: return sequence(children);
    case Kind::kChoice: return choice(children);
    case Kind::kRepeat: return repeat(children[0], node.count);
    case Kind::kTerminal: return terminal(children[0], TerminalTraits(traits_of(node)));
    default: return id;
  }
}

CharSet Expressions::single_chars(ExprId id) const {
  std::vector<CharRange> ranges;
  for (std::vector<ExprId> open{id}; !open.empty();) {
    const ExprId at = open.back();
    open.pop_back();
    const Expr& node = nodes_[at];
    if (!node.has_single_chars) continue;
    if (node.kind == Kind::kChars)
      std::ranges::copy(set_of(node).ranges(), std::back_inserter(ranges));
    for (const ExprId child : children(at)) {
      // A sequence matches one character only through its one child that cannot be empty, if it has
      // such a child.
      if (node.kind != Kind::kSequence || node.is_nullable || !nodes_[child].is_nullable)
        open.push_back(child);
    }
  }
  return CharSet(std::move(ranges));
}

std::size_t Expressions::memory_bytes() const {
  constexpr std::size_t kMapEntry = 80;
  std::size_t total = keys_.memory_bytes() + literals_.memory_bytes() + size() * sizeof(Expr);
  for (const CharSet* set : sets_) total += kMapEntry + set->ranges().size_bytes();
  for (const CharGraph& each : graphs_) total += each.memory_bytes();
  return total;
}

}  // namespace maskwright::grammar
