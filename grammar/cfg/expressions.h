// The bodies of a grammar's rules, as one graph in which equal expressions are the same node.
//
// The constructors simplify: `"a" "b"` is the literal `"ab"`, `"a" | [b-c]` is the set `[a-c]`, and
// a sequence that holds kNothing is kNothing. So an expression that names no rule derives some
// text, unless it is kNothing itself.
//
// Invariant: a node's children have lower ids, and no node is deeper than limits::kExpressionDepth.
// Passes may therefore go by id, or recurse.
#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include "grammar/base/interner.h"
#include "grammar/cfg/char_graph.h"
#include "grammar/text/text_set.h"

namespace maskwright::grammar {

using ExprId = std::uint32_t;

/// The blanks: the characters that, if a grammar ignores them, can separate two terminals.
inline constexpr std::string_view kBlanks = " \n\t";

struct TerminalTraits {
  /// Bit i is set if kBlanks[i] is ignored around this terminal. Words then stay apart: a match may
  /// not end just before a character that would extend it, provided that an ignored blank could
  /// have ended it there. So `NAME "FROM"` does not read `aFROM`.
  std::uint8_t blanks = 0;
  bool is_ignored = false;
  bool is_lazy = false;
  std::uint32_t max_tokens = kUnbounded;
  std::uint32_t max_chars = kUnbounded;

  auto operator<=>(const TerminalTraits&) const = default;
};

struct Expr {
  enum class Kind : std::uint8_t {
    kChars,
    kLiteral,  ///< Of two characters or more.
    kGraph,
    kSequence,
    kChoice,
    kRepeat,

    // The symbols that a parser reads:
    kTerminal,  ///< Its child is regular, and is read by a lexer.
    kRule,
    kHole,  ///< Something that another machine reads, such as a JSON value. It is never empty.
  };

  Kind kind = Kind::kSequence;
  std::uint32_t id = 0;  ///< Of its set, literal, graph, traits, rule or hole.
  CountRange count;      ///< Of a repeat. The minimum is zero if the child is nullable.

  // These follow from the above.
  bool is_nullable = false;
  bool is_regular = true;  ///< It holds no symbol.
  bool has_rules = false;
  bool has_single_chars = false;  ///< It is regular, and some of its texts are one character.
  bool has_run = false;           ///< It is a run, or holds one outside a symbol.
  std::uint16_t depth = 1;
  std::uint32_t size = 1;             ///< How many leaves it has as a tree. A symbol is one leaf.
  std::uint32_t length = kUnbounded;  ///< Of its texts in characters, if all have the same.

  bool is_symbol() const { return kind >= Kind::kTerminal; }
  /// Whether it is a loop over single characters, as `[a-z]+` and `([^"] | "\\" .)*` are. A graph
  /// may be one too.
  bool is_run() const {
    return kind == Kind::kGraph || (kind == Kind::kRepeat && has_single_chars && count.max > 3);
  }
};

/// The constructors throw ConstraintError (kLimit). They invalidate all references and spans.
class Expressions {
 public:
  static constexpr ExprId kNothing = 0;
  static constexpr ExprId kEmpty = 1;

  /// No expression will derive a character outside `writable`.
  explicit Expressions(CharSet writable);
  Expressions(Expressions&&) = default;

  ExprId chars(const CharSet& set);
  ExprId any_text() { return repeat(chars(writable_), {}); }
  ExprId literal(std::u32string_view text);
  ExprId graph(CharGraph::Draft draft);
  ExprId sequence(std::span<const ExprId> parts);
  ExprId sequence(std::initializer_list<ExprId> parts) { return sequence(std::span(parts)); }
  ExprId choice(std::span<const ExprId> options);
  ExprId choice(std::initializer_list<ExprId> options) { return choice(std::span(options)); }
  ExprId repeat(ExprId child, CountRange count);
  ExprId terminal(ExprId child, const TerminalTraits& traits = {});
  ExprId rule(std::uint32_t id, bool is_nullable = false);
  ExprId hole(std::uint32_t id);

  /// The same kind of node, with map(child) for each child.
  template <class Map>
  ExprId map_children(ExprId id, Map map) {
    std::vector<ExprId> mapped = copy_children(id);
    for (ExprId& child : mapped) child = map(child);
    return with_children(id, mapped);
  }

  /// Until this is called for each node that holds a rule, those count as not nullable.
  void set_nullable(ExprId id) { nodes_[id].is_nullable = true; }

  ExprId size() const { return keys_.size(); }
  const Expr& operator[](ExprId id) const { return nodes_[id]; }
  std::span<const ExprId> children(ExprId id) const { return keys_[id].subspan(kKeyHead); }
  std::vector<ExprId> copy_children(ExprId id) const {
    return {children(id).begin(), children(id).end()};
  }
  const CharSet& set_of(const Expr& node) const { return *sets_[node.id]; }
  std::span<const char32_t> text_of(const Expr& node) const { return literals_[node.id]; }
  const CharGraph& graph_of(const Expr& node) const { return graphs_[node.id]; }
  const TerminalTraits& traits_of(const Expr& node) const { return traits_[node.id]; }
  const CharSet& writable() const { return writable_; }

  /// The characters that a regular expression matches as a whole text of length one. Those of
  /// graphs are left out.
  CharSet single_chars(ExprId id) const;

  std::size_t memory_bytes() const;

 private:
  /// A node's key is its kind, its id, its count, and then its children.
  static constexpr std::size_t kKeyHead = 4;

  ExprId add(Expr node, std::span<const ExprId> children = {});
  void derive(Expr& node, std::span<const ExprId> children) const;
  ExprId with_children(ExprId id, std::span<const ExprId> children);
  std::vector<ExprId> flattened(std::span<const ExprId> parts, Expr::Kind kind) const;
  std::u32string as_short_text(ExprId id) const;

  CharSet writable_;
  ListInterner<std::uint32_t> keys_;
  std::vector<Expr> nodes_;
  std::map<CharSet, std::uint32_t> set_ids_;
  std::vector<const CharSet*> sets_;
  ListInterner<char32_t> literals_;
  std::vector<CharGraph> graphs_;
  std::map<TerminalTraits, std::uint32_t> trait_ids_;
  std::vector<TerminalTraits> traits_;
  std::vector<std::uint32_t> key_;  // Scratch.
};

/// Memoises a pass's result for each expression, so that a shared node is rewritten only once.
class Rewrites {
 public:
  template <class Rewrite>
  ExprId of(ExprId id, Rewrite rewrite) {
    if (id < known_.size() && known_[id] != kUnknown) return known_[id];
    const ExprId result = rewrite();
    if (id >= known_.size()) known_.resize(id + 1, kUnknown);
    return known_[id] = result;
  }

 private:
  static constexpr ExprId kUnknown = ~0U;

  std::vector<ExprId> known_;
};

}  // namespace maskwright::grammar
