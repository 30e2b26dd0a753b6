// Works out the text tokens that are allowed at a position, without trying each.
//
// A token either stays inside the lexeme that it starts in, or meets punctuation. The second kind
// is rare, and is stepped by skeleton (see JsonTokens). For the first kind each thread adds its
// own: a pattern its cached Reach, and a literal the tokens along it. Threads are alternatives, so
// the union of their masks is the mask.
#pragma once

#include <optional>

#include "fsm/automaton.h"
#include "fsm/masks/recipe.h"
#include "fsm/stepper/stepper.h"

namespace maskwright::fsm {

class Masker {
 public:
  /// With a `limit`, a token must leave a position that costs no more. The stepper then has costs.
  Masker(const Automaton& automaton, Stepper& stepper, std::optional<Cost> limit, Recipe& recipe)
      : automaton_(automaton),
        tables_(automaton.tables()),
        stepper_(stepper),
        limit_(limit),
        recipe_(recipe) {}

  /// Adds the tokens to the recipe, and leaves the stepper as it was.
  void add_tokens_at(const Position& at);

  /// If not, the limit has left out no token.
  bool is_near_limit() const { return is_near_limit_; }

 private:
  using Node = TokenTrie::Node;

  // masker.cpp
  bool note_fit(bool fits) {
    is_near_limit_ = is_near_limit_ || !fits;
    return fits;
  }
  bool fits(const Position& at) { return note_fit(stepper_.is_viable(at, limit_)); }
  /// What the rest of a pattern's or a region's text may cost.
  Cost slack_after(const Position& at, const Thread& thread) const {
    return limit_ ? *limit_ - stepper_.cost_after_text(at, thread) : kUnaffordable;
  }
  void add_between(const Position& at);
  void add_in_word(const Position& at);
  void add_threads(const Position& at);
  void add_in_key(const Position& at);
  void avoid_repeats(const Position& at);
  void fix_whitespace(const Position& at);
  void add_literals(const Position& at, const Thread& thread);
  void add_members(const Position& at, const Thread& key, bool with_closers);
  template <class IsAffordable>
  void add_along(std::string_view text, IsAffordable is_affordable);
  void add_closing(const TokenTrie& closers, const Position& at, std::string_view content);
  void correct_along(const Position& at, std::string_view text);
  void walk(const TokenTrie& trie, const Node& node, const Position& at);
  void visit(const TokenTrie& trie, const Node& node, const Position& at);
  bool takes_any_text(const Position& at, std::uint32_t chars) const;

  // masker_patterns.cpp
  const Reach& add_inside(const Position& at, const Thread& thread);
  void add_closers(const Position& at, const Thread& thread, const Reach& reach);
  void walk_suffixes(const Node& node, const Position& at, const Reach& reach,
                     grammar::CountRange chars);

  const Automaton& automaton_;
  const TokenTables& tables_;
  Stepper& stepper_;
  std::optional<Cost> limit_;
  Recipe& recipe_;
  bool is_near_limit_ = false;
};

}  // namespace maskwright::fsm
