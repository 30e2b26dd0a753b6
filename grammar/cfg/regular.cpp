// Intersection, difference and shortest matches, by one subset construction.
//
// It runs the operands side by side, and a state is the set of leaves (positions.h) that they have
// reached. The operations differ only in which states accept and which go on. For `[a-z]+` less
// `"if"`, the state after `if` does not accept, because both operands end there, but it goes on to
// `ifs`.
//
// Each state takes time for its leaves and their ranges. The states can be exponentially many, so
// the work is metered.
#include "grammar/cfg/regular.h"

#include <algorithm>
#include <map>
#include <set>

#include "grammar/cfg/positions.h"
#include "grammar/regex/nfa.h"

namespace maskwright::grammar {
namespace {

enum class Operation : std::uint8_t { kIntersection, kDifference, kShortest };

class Subsets {
 public:
  Subsets(const Expressions& exprs, Operation operation, WorkMeter& work)
      : positions_(exprs), operation_(operation), work_(work) {}

  CharGraph::Draft build(ExprId a, ExprId b) && {
    limits::kTerminalSize.check(std::size_t{positions_.exprs()[a].size} +
                                positions_.exprs()[b].size);
    std::vector<PositionId> start{positions_.start(a, kFirst), positions_.start(b, kSecond)};
    positions_.close(start);
    states_.intern(start);
    for (std::uint32_t state = 0; state < states_.size(); ++state) {
      limits::kAutomatonStates.check(states_.size());
      const std::vector<PositionId> leaves = states_.copy(state);
      const bool accepts = holds(leaves, kFirst, true) &&
                           holds(leaves, kSecond, true) == (operation_ == Operation::kIntersection);
      draft_.add_state(accepts);
      if (!accepts || operation_ != Operation::kShortest) add_edges(leaves);
    }
    return std::move(draft_);
  }

 private:
  // The values of Position::owner that tell the two operands' positions apart.
  static constexpr ExprId kFirst = 0;
  static constexpr ExprId kSecond = 1;
  /// In a WorkMeter's steps.
  static constexpr std::size_t kWorkOfALeaf = 8;

  bool holds(std::span<const PositionId> leaves, ExprId operand, bool at_end) const {
    return std::ranges::any_of(leaves, [&](PositionId id) {
      return positions_[id].owner == operand && (!at_end || positions_[id].is_end());
    });
  }

  void add_edges(std::span<const PositionId> leaves) {
    std::vector<char32_t> bounds;
    for (const PositionId leaf : leaves) {
      positions_.for_each_range(leaf, {0, kLastCodePoint}, [&](CharRange chars) {
        bounds.insert(bounds.end(), {chars.first, chars.last + 1});
      });
    }
    work_.spend(kWorkOfALeaf * bounds.size());
    sort_unique(bounds);
    std::vector<PositionId> next;
    for (std::size_t i = 0; i + 1 < bounds.size(); ++i) {
      next.clear();
      for (const PositionId leaf : leaves) positions_.step(leaf, {bounds[i], bounds[i]}, next);
      positions_.close(next);
      work_.spend(kWorkOfALeaf * (leaves.size() + next.size()));
      if (holds(next, kFirst, false) &&
          (operation_ != Operation::kIntersection || holds(next, kSecond, false)))
        draft_.edges.push_back({{bounds[i], bounds[i + 1] - 1}, states_.intern(next)});
    }
    limits::kAutomatonCells.check(draft_.edges.size());
  }

  Positions positions_;
  Operation operation_;
  WorkMeter& work_;
  ListInterner<PositionId> states_;
  CharGraph::Draft draft_;
};

ExprId from_dfa(Expressions& exprs, const Dfa& dfa, WorkMeter& work) {
  if (dfa.is_empty()) return Expressions::kNothing;
  CharGraph::Draft draft;
  for (DfaState state = 0; state < dfa.size(); ++state) {
    draft.add_state(dfa.is_accepting(state));
    dfa.classes().for_each_part({0, kLastCodePoint}, [&](CharRange chars, CharClass char_class) {
      work.spend(4);
      if (const DfaState next = dfa.row(state)[char_class]; next != kDead)
        draft.add_edge({chars, next}, exprs.writable());
    });
    limits::kAutomatonCells.check(draft.edges.size());
  }
  return exprs.graph(std::move(draft));
}

/// Nothing if the node has an assertion, other than an anchor where it is sure to hold.
std::optional<ExprId> translate(Expressions& exprs, const RegexSyntax& regex, std::uint32_t index,
                                bool is_first, bool is_last) {
  using Kind = RegexNode::Kind;
  const RegexNode& node = regex.nodes[index];
  if (node.kind == Kind::kChars) return exprs.chars(regex.sets[node.chars]);
  if ((node.kind == Kind::kStart && is_first) || (node.kind == Kind::kEnd && is_last))
    return Expressions::kEmpty;
  const bool is_choice = node.kind == Kind::kChoice;
  const bool is_sequence = node.kind == Kind::kSequence;
  if (!is_choice && !is_sequence && node.kind != Kind::kRepeat) return std::nullopt;
  std::vector<ExprId> children;
  for (std::size_t i = 0; i < node.children.size(); ++i) {
    const std::optional<ExprId> child = translate(
        exprs, regex, node.children[i], is_first && (is_choice || (is_sequence && i == 0)),
        is_last && (is_choice || (is_sequence && i + 1 == node.children.size())));
    if (!child) return std::nullopt;
    children.push_back(*child);
  }
  if (is_choice) return exprs.choice(children);
  return is_sequence ? exprs.sequence(children) : exprs.repeat(children[0], node.repeats);
}

}  // namespace

ExprId intersection(Expressions& exprs, ExprId a, ExprId b, WorkMeter& work) {
  return exprs.graph(Subsets(exprs, Operation::kIntersection, work).build(a, b));
}

ExprId difference(Expressions& exprs, ExprId a, ExprId b, WorkMeter& work) {
  return exprs.graph(Subsets(exprs, Operation::kDifference, work).build(a, b));
}

ExprId shortest_matches(Expressions& exprs, ExprId expr, WorkMeter& work) {
  return exprs.graph(Subsets(exprs, Operation::kShortest, work).build(expr, Expressions::kNothing));
}

DfaPtr to_dfa(const Expressions& exprs, ExprId expr, WorkMeter& work) {
  if (exprs[expr].kind == Expr::Kind::kRepeat && exprs[expr].count == CountRange{}) {
    const Expr& child = exprs[exprs.children(expr)[0]];
    if (child.kind == Expr::Kind::kChars && exprs.set_of(child) == exprs.writable())
      return any_text();
  }
  const CharGraph graph(
      Subsets(exprs, Operation::kDifference, work).build(expr, Expressions::kNothing));
  std::set<CharSet> labels;
  for (CharGraph::State state = 0; state < graph.size(); ++state) {
    std::map<CharGraph::State, std::vector<CharRange>> by_target;
    for (const CharGraph::Edge& edge : graph.edges(state))
      by_target[edge.target].push_back(edge.chars);
    for (auto& [target, ranges] : by_target) labels.emplace(std::move(ranges));
  }
  DfaDraft draft{CharClasses::separating(std::vector(labels.begin(), labels.end()), work)};
  for (CharGraph::State state = 0; state < graph.size(); ++state) {
    const std::span<DfaState> row = draft.add_state(graph.is_accepting(state), work);
    for (const CharGraph::Edge& edge : graph.edges(state)) {
      draft.classes.for_each_part(
          edge.chars, [&](CharRange /*part*/, CharClass each) { row[each] = edge.target; });
    }
  }
  return make_dfa(std::move(draft));
}

ExprId from_regex(Expressions& exprs, const RegexSyntax& regex, WorkMeter& work) {
  for (const RegexNode& node : regex.nodes) {
    const bool is_set = node.kind == RegexNode::Kind::kChars;
    work.spend(16 + (is_set ? regex.sets[node.chars].ranges().size() : 0));
  }
  if (const std::optional<ExprId> plain = translate(exprs, regex, regex.root, true, true))
    return *plain;
  return from_dfa(exprs, *determinize(build_nfa(regex, Anchoring::kWhole), work), work);
}

/// A state is a range of the sorted texts, which agree so far.
ExprId trie_of(Expressions& exprs, std::span<const ExprId> literals) {
  std::vector<std::u32string_view> texts;
  for (const ExprId id : literals)
    texts.emplace_back(exprs.text_of(exprs[id]).data(), exprs[id].length);
  sort_unique(texts);
  struct Prefix {
    std::size_t first, end, length;
  };
  std::vector<Prefix> states{{0, texts.size(), 0}};
  CharGraph::Draft draft;
  for (std::size_t state = 0; state < states.size(); ++state) {
    auto [first, end, length] = states[state];
    draft.add_state(texts[first].size() == length);
    if (texts[first].size() == length) ++first;
    while (first < end) {
      const char32_t c = texts[first][length];
      draft.edges.push_back({{c, c}, static_cast<CharGraph::State>(states.size())});
      Prefix& next = states.emplace_back(first, first, length + 1);
      while (first < end && texts[first][length] == c) next.end = ++first;
    }
  }
  return exprs.graph(std::move(draft));
}

}  // namespace maskwright::grammar
