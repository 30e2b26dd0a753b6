// Works out the text tokens that are allowed at a position, without trying each.
//
// A token either stays inside the lexeme that it starts in, or holds punctuation. The second kind
// is rare, and is run on the stepper, one skeleton at a time (json_tokens.h). The first kind is
// never stepped. A literal's thread adds the tokens that spell its next bytes, and a pattern's
// thread adds its cached Reach. Threads are alternatives, so the mask is the union of theirs.
//
// After `"a` under `enum: ["ab"]` or `pattern: "^a+$"`, the literal adds `b`, the pattern adds `a`
// and `aa`, and the skeletons add `b"`, `"` and `a",`. A token that closes a string, as those three
// do, is called a closer.
//
// Invariant: the result equals that of trying every token on the stepper. Where a set is too
// generous, as for a key that was already used, the few tokens in doubt are stepped afterwards.
#pragma once

#include <optional>

#include "fsm/json/automaton.h"
#include "fsm/json/token_walk.h"

namespace maskwright::fsm {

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
        walks_(tables_, stepper, limit, recipe, memo) {}

  /// Adds the tokens to the recipe, and leaves the stepper as it was.
  void add_tokens_at(const Position& at);

  /// Whether the limit may have left out a token.
  bool is_near_limit() const { return walks_.is_near_limit(); }

 private:
  // What each phase needs.
  void add_between(const Position& at);
  void add_in_character(const Position& at);
  void add_in_word(const Position& at);
  void add_threads(const Position& at);
  void add_in_key(const Position& at);
  void add_declared_key(const Position& at);
  void add_open_key(const Position& at, bool groups_closers);
  bool any_new_text_will_do(const Position& at) const;
  void avoid_other_keys(const Position& at);
  void avoid_repeats(const Position& at);
  void fix_whitespace(const Position& at);

  // What each kind of thread adds.
  template <class Visit>
  void for_each_thread(const Position& at, Thread::Kind kind, Visit visit) const;
  void add_literals(const Position& at, const Thread& thread, bool with_closers);
  void add_many_literals(const Position& at, const Thread& thread, Cost slack);
  void add_members(const Position& at, bool with_closers);
  template <class IsAffordable>
  void add_along(std::string_view text, IsAffordable is_affordable);
  const Reach& add_inside(const Position& at, const Thread& thread);
  void add_closers(const Position& at, const Thread& thread, const Reach& reach);

  const JsonAutomaton& automaton_;
  const TokenTables& tables_;
  Stepper& stepper_;
  std::optional<Cost> limit_;
  Recipe& recipe_;
  TokenWalk walks_;
};

}  // namespace maskwright::fsm
