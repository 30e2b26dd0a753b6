// Steps tries of tokens from a position, and allows those that get through within a limit.
//
// A walk visits the children of live nodes only. In a trie of skeletons it takes in whole groups:
// where `{"` opens a key that can be any text, all the tokens `{"a`, `{"ab` and so on are allowed
// with no step (see JsonTokens).
#pragma once

#include <optional>
#include <span>
#include <vector>

#include "fsm/json/stepper.h"
#include "fsm/json/token_tables.h"
#include "fsm/text/recipe.h"

namespace maskwright::fsm {

/// What may follow the closing quote of the string being read. That does not depend on the text,
/// so it is worked out once and serves every mask inside the string. Clear it on a rollback.
struct SuffixMemo {
  std::uint32_t frame = grammar::kNone;
  std::uint32_t owner = 0;
  std::uint32_t region = 0;
  std::uint32_t threads = 0;  ///< Of the position.
  Phase phase = Phase::kValue;
  Cost least_limit = 0;         ///< It holds for any limit from this up.
  std::vector<Slice> suffixes;  ///< Of JsonTokens::after_quote.tokens().

  void clear() { frame = grammar::kNone; }
};

/// Every call leaves the stepper as it was.
class TokenWalk {
 public:
  using Node = TokenTrie::Node;

  TokenWalk(const TokenTables& tables, Stepper& stepper, std::optional<Cost> limit, Recipe& recipe,
            SuffixMemo& memo)
      : tables_(tables), stepper_(stepper), limit_(limit), recipe_(recipe), memo_(memo) {}

  /// If not, the limit has left out no token.
  bool is_near_limit() const { return is_near_limit_; }
  void note_left_out() { is_near_limit_ = true; }
  /// What the rest of a pattern's or a region's text may cost.
  Cost slack_after(const Position& at, const Thread& thread) const {
    return limit_ ? *limit_ - PositionCosts(stepper_).cost_after_text(at, thread) : kUnaffordable;
  }
  /// Of the threads like this one, that with the most slack.
  Thread roomiest_like(const Position& at, const Thread& thread) const;

  /// The tokens at and beneath a node, and only those beneath. `at` is after the node's key.
  void visit(const TokenTrie& trie, const Node& node, const Position& at);
  void walk(const TokenTrie& trie, const Node& node, const Position& at);
  void walk(const TokenTrie& trie, const Position& at) { walk(trie, trie.root(), at); }
  void finish_character(const Node& node, const Position& at);
  /// The tokens that are `content`, the closing quote, and perhaps more.
  void add_closing(const TokenTrie& closers, const Position& at, std::string_view content);
  /// Those of JsonTokens::after_quote that can follow the thread's text.
  std::span<const Slice> suffixes(const Position& at, const Thread& thread);

  // These overrule what was allowed before.

  /// Steps the tokens that are prefixes of any of the endings. It skips those after which the
  /// thread, if there is one, can end with one more byte that leaves them all.
  void correct_along(const Position& at, SeenId endings, const Thread* escaper);
  void correct_named(const TokenTrie& trie, const Node& node, const Position& at);

 private:
  bool fits(const Position& at);
  void correct(const Position& at, std::span<const TokenId> alike);
  void allow(const TokenTrie& trie, std::uint32_t first, std::uint32_t end);
  void walk_marked(const TokenTrie& trie, const Node& parent, std::uint8_t mark, const Node& node,
                   const Position& at);
  bool takes_any_text(const Position& at, const Thread& thread, std::uint32_t chars);

  const TokenTables& tables_;
  Stepper& stepper_;
  std::optional<Cost> limit_;
  Recipe& recipe_;
  SuffixMemo& memo_;
  bool is_near_limit_ = false;
  Cost highest_cost_ = 0;  // Of the positions found to fit.
};

}  // namespace maskwright::fsm
