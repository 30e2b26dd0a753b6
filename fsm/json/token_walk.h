// Runs a trie of tokens on the stepper, and allows those that it accepts within a cost limit.
//
// Tokens with a common prefix share its steps, and a refused byte skips its whole subtree. A trie
// of skeletons also lets whole groups be allowed at once: where `{"` opens a key that can be any
// text, `{"a`, `{"ab` and so on need no further step (json_tokens.h).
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

  /// Whether the limit may have left out a token.
  bool is_near_limit() const { return is_near_limit_; }
  void note_left_out() { is_near_limit_ = true; }
  /// The slack: the most that the rest of a pattern's or a region's text may cost under the limit.
  Cost slack_after(const Position& at, const Thread& thread) const {
    return limit_ ? *limit_ - PositionCosts(stepper_).cost_after_text(at, thread) : kUnaffordable;
  }
  /// Of the threads that are like this one, the one with the most slack.
  Thread with_most_slack(const Position& at, const Thread& thread) const;

  /// visit() covers the tokens at and beneath a node, and walk() only those beneath it. `at` is the
  /// position after the node's bytes.
  void visit(const TokenTrie& trie, const Node& node, const Position& at);
  void walk(const TokenTrie& trie, const Node& node, const Position& at);
  void walk(const TokenTrie& trie, const Position& at) { walk(trie, trie.root(), at); }
  void finish_character(const Node& node, const Position& at);
  /// The tokens that are `content`, the closing quote, and perhaps more.
  void add_closing(const TokenTrie& closers, const Position& at, std::string_view content);
  /// Those of JsonTokens::after_quote that can follow the thread's text.
  std::span<const Slice> suffixes(const Position& at, const Thread& thread);

  // These overrule what was allowed before.

  /// Steps each token that is a prefix of one of `endings`, and allows or denies it. `escaper` may
  /// be null. If not, a token is skipped when that thread can end one byte after it, with a byte
  /// that continues none of the endings.
  void correct_along(const Position& at, SeenId endings, const Thread* escaper);
  void correct_named(const TokenTrie& trie, const Node& node, const Position& at);

 private:
  bool fits(const Position& at);
  void correct(const Position& at, std::span<const TokenId> alike);
  void allow(const TokenTrie& trie, std::uint32_t first, std::uint32_t end);
  void walk_marked(const TokenTrie& trie, const Node& parent, std::uint8_t mark, const Node& node,
                   const Position& at);
  bool is_left_to_patterns(const Position& at) const;
  void walk_patterns(const TokenTrie& trie, std::uint8_t mark, const Node& node,
                     const Position& at);
  void walk_pattern(const TokenTrie& trie, const Node& node, const grammar::PatternRule& rule,
                    const PatternCursor& cursor, const Position& closed);
  void walk_free_key(const TokenTrie& trie, const Node& node, const Position& at);
  void visit_named(const TokenTrie& trie, const Node& node, const Position& at, Cost slack);
  bool has_only_free_keys(const Position& at, std::uint32_t chars) const;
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
