// Works out the text tokens that are allowed at a position, without trying each.
//
// A token either stays inside the lexeme that it starts in, or meets punctuation. The second kind
// is rare, and is stepped by skeleton (see JsonTokens). For the first kind each thread adds its
// own: a pattern its cached Reach, and a literal the tokens along it. Threads are alternatives, so
// the union of their masks is the mask.
#pragma once

#include <optional>
#include <vector>

#include "fsm/json/automaton.h"
#include "fsm/json/stepper.h"
#include "fsm/text/recipe.h"

namespace maskwright::fsm {

/// What may follow the closing quote of the string being read. That does not depend on the text,
/// so it is worked out once and serves every mask inside the string. Clear it on a rollback.
struct SuffixMemo {
  std::uint32_t frame = grammar::kNone;
  std::uint32_t owner = 0;
  std::uint32_t region = 0;
  Phase phase = Phase::kValue;
  Cost least_limit = 0;         ///< It holds for any limit from this up.
  std::vector<Slice> suffixes;  ///< Of JsonTokens::after_quote.tokens().

  void clear() { frame = grammar::kNone; }
};

class Masker {
 public:
  /// With a `limit`, a token must leave a position that costs no more. The stepper then has costs.
  Masker(const JsonAutomaton& automaton, Stepper& stepper, std::optional<Cost> limit,
         Recipe& recipe, SuffixMemo& memo)
      : automaton_(automaton),
        tables_(automaton.tables()),
        stepper_(stepper),
        limit_(limit),
        recipe_(recipe),
        memo_(memo) {}

  /// Adds the tokens to the recipe, and leaves the stepper as it was.
  void add_tokens_at(const Position& at);

  /// If not, the limit has left out no token.
  bool is_near_limit() const { return is_near_limit_; }

 private:
  using Node = TokenTrie::Node;

  bool note_fit(bool fits) {
    is_near_limit_ = is_near_limit_ || !fits;
    return fits;
  }
  /// What the rest of a pattern's or a region's text may cost.
  Cost slack_after(const Position& at, const Thread& thread) const {
    return limit_ ? *limit_ - stepper_.cost_after_text(at, thread) : kUnaffordable;
  }

  // masker.cpp: what each phase needs.
  void add_between(const Position& at);
  void add_in_word(const Position& at);
  void add_threads(const Position& at);
  void add_in_key(const Position& at);
  void add_literals(const Position& at, const Thread& thread, bool with_closers);
  void add_members(const Position& at, const Thread& key, bool with_closers);
  template <class IsAffordable>
  void add_along(std::string_view text, IsAffordable is_affordable);
  void add_closing(const TokenTrie& closers, const Position& at, std::string_view content);
  void correct_along(const Position& at, std::string_view text);
  void avoid_repeats(const Position& at);
  void fix_whitespace(const Position& at);

  // masker_walk.cpp: stepping skeletons.
  bool fits(const Position& at);
  void allow(const TokenTrie& trie, std::uint32_t first, std::uint32_t end);
  void visit(const TokenTrie& trie, const Node& node, const Position& at);
  void walk(const TokenTrie& trie, const Node& node, const Position& at);
  void walk_marked(const TokenTrie& trie, const Node& parent, std::uint8_t mark, const Node& node,
                   const Position& at);
  void finish_character(const Node& node, const Position& at);
  void correct_named(const TokenTrie& trie, const Node& node, const Position& at);
  bool takes_any_text(const Position& at, const Thread& thread, std::uint32_t chars);

  // masker_patterns.cpp: fitting a Reach to lengths and budgets.
  const Reach& add_inside(const Position& at, const Thread& thread);
  void add_closers(const Position& at, const Thread& thread, const Reach& reach);
  std::span<const Slice> suffixes(const Position& at, const Thread& thread);

  const JsonAutomaton& automaton_;
  const TokenTables& tables_;
  Stepper& stepper_;
  std::optional<Cost> limit_;
  Recipe& recipe_;
  SuffixMemo& memo_;
  bool is_near_limit_ = false;
  Cost highest_cost_ = 0;  // Of the positions found to fit.
};

}  // namespace maskwright::fsm
