// Builds Rules, edge by edge.
//
// Each call joins two states. None adds an edge into `from` or out of `to`, so alternatives can
// share both, and the literals that leave one state are merged into one sorted set.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "grammar/rules/rules.h"
#include "grammar/values/lexeme_builder.h"

namespace maskwright::grammar {

/// Every call may throw ConstraintError (kLimit).
class RulesBuilder {
 public:
  /// Both must outlive this.
  RulesBuilder(const TokenNames& tokens, WorkMeter& work);

  const TokenNames& tokens() const { return tokens_; }
  WorkMeter& work() { return work_; }
  /// Narrowings and warnings are reported at this JSON pointer from now on.
  void set_pointer(std::string pointer) { pointer_ = std::move(pointer); }
  void report(std::string_view reason);
  void warn(std::string reason);

  StateId add_state(bool is_in_value = false);
  /// Adds a state and an edge to it from `from`. It is inside a value if `from` is.
  StateId then(StateId from, Edge::Kind kind, std::uint32_t id = 0);
  StateId then_literal(StateId from, std::string symbols);

  void add_edge(StateId from, StateId to, Edge::Kind kind = Edge::Kind::kEmpty,
                std::uint32_t id = 0);
  void add_literal(StateId from, StateId to, std::string symbols);
  /// Reports a narrowing, and adds no edge, if the vocabulary can write none of the texts.
  void add_text(StateId from, StateId to, const TextSet& texts, TextRule rule);
  /// Adds a copy of other rules, without their marks. Their leaves are renumbered from
  /// `first_leaf`.
  void add_rules(StateId from, StateId to, const Rules& other, std::uint32_t first_leaf);

  /// A marker's symbols, in which each control token's name is that token.
  std::string symbols(std::string_view marker) const;
  /// The bytes that the symbols add to an output.
  std::string spelling(std::string_view symbols) const;

  // Each of these returns an id for an edge or a rule.

  std::uint32_t string(std::string text);
  std::uint32_t mark(bool opens, std::uint32_t name, std::string_view symbols);
  std::uint32_t mark(const Mark& mark);
  /// kNone if there are no markers. Empty ones do not count.
  std::uint32_t scanner(std::vector<std::string> markers);
  std::uint32_t value(const ValueRule& rule);
  /// A leaf. Its pointer is the current one, unless it has its own.
  std::uint32_t schema(ValueSchema schema);
  std::uint32_t grammar(GrammarRule rule);

  /// Free text, and then whichever of the triggers comes first. Returns the state after the text,
  /// and for each trigger, the state from which the markers that start with it must leave.
  struct Dispatch {
    StateId after_text;
    std::vector<StateId> triggered;
  };
  Dispatch add_dispatch(StateId from, std::span<const std::string> triggers,
                        std::vector<std::string> excludes, TextRule text = {});

  /// Drops what cannot reach the final state. Throws ConstraintError if that is everything.
  Rules finish() &&;

 private:
  struct Literal {
    std::string symbols;
    StateId target;
    std::uint32_t pointer = kNone;  // In `strings`, if it holds an end token.

    auto operator<=>(const Literal&) const = default;
  };

  void check_end_tokens();
  template <class Passes>
  std::vector<bool> reaching_final(Passes passes, bool over_literals) const;
  void merge_literals(StateId id);

  const TokenNames& tokens_;
  WorkMeter& work_;
  std::string pointer_;
  Rules rules_;
  std::vector<std::vector<Literal>> literals_;  // By state.
  Grammar lexemes_;                             // Only its patterns are used.
  LexemeBuilder lexeme_builder_{lexemes_, tokens_.alphabet(), work_};
  std::map<std::vector<std::string>, std::uint32_t> scanners_;
};

}  // namespace maskwright::grammar
