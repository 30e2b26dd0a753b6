// One output, token by token, with its budget and its undo log.
//
// Invariant under a budget: a known completion, and an end token, fit the tokens that are left.
// That completion is the one that the costs describe, or else the automaton's witness.
//
// At the limit of nesting, the cost of the position itself acts as the budget, so each token must
// lower it, until the output is shallower again.
//
// The undo log is the tokens and an occasional checkpoint. Going back replays from the last one.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsm/json/automaton.h"
#include "fsm/json/masker.h"
#include "fsm/json/stepper.h"

namespace maskwright::fsm {

/// A copy is independent of the original.
class Sequence {
 public:
  /// Throws ConstraintError if no document is known to fit `max_tokens`.
  Sequence(std::shared_ptr<const Automaton> automaton, std::optional<std::size_t> max_tokens);

  const Automaton& automaton() const { return *automaton_; }
  const TokenTables& tables() const { return automaton_->tables(); }
  std::span<const TokenId> tokens() const { return tokens_; }
  std::size_t length() const { return tokens_.size(); }
  bool can_finish() const { return stepper_.is_complete(at_); }
  bool is_finished() const { return length() > 0 && tables().is_end(tokens_.back()); }

  // For a caller that drafts without a budget, and imposes one late. `left` counts the tokens that
  // may still come, the end token included.

  /// The tokens that are sure to complete the output from here, without the end token.
  Cost cost();
  /// Whether a known completion fits.
  bool fits(std::size_t left);
  /// The invariant holds from here on if fits(left). Otherwise a mask may be empty.
  void set_tokens_left(std::size_t left);

  /// The next mask. It lasts until another is made.
  const Recipe& recipe() { return recipe(near_limit()); }
  void fill_mask(std::span<MaskWord> mask) { recipe().expand(mask); }
  /// The same mask, by trying every token. It is what tests hold fill_mask() to.
  void fill_reference_mask(std::span<MaskWord> mask);
  /// Whether the budget, or the limit on nesting, keeps any token out of the mask.
  bool budget_binds();

  bool accept(TokenId token);
  /// `count` is at most length().
  void rollback(std::size_t count);
  std::string forced_bytes(std::size_t most = grammar::limits::kForcedBytes);

 private:
  struct Checkpoint {
    Position at;
    Stepper::Mark mark;
  };
  static constexpr std::size_t kTokensPerCheckpoint = 64;

  /// The position after the token, if it is allowed. Either way the stepper has moved on.
  std::optional<Position> after(TokenId token, std::optional<Cost> limit);

  /// Steps again through the tokens since the last checkpoint.
  void replay();
  void limit_depth();
  void keep_costs();
  /// Whether the output is a start of the witness, and that ends within `left` more tokens.
  bool witness_fits(std::size_t left) const;

  const Recipe& recipe(std::optional<Cost> limit);
  /// The most that the position after the next token may cost.
  std::optional<Cost> limit() const;
  /// That, unless no token can come to it.
  std::optional<Cost> near_limit() const;
  /// The witness's next token, while the output follows it.
  std::span<const TokenId> next_of_witness() const;

  std::shared_ptr<const Automaton> automaton_;
  std::optional<Cost> budget_;
  std::optional<Cost> depth_limit_;  // As limit(), while the output is nested too deeply.
  Stepper stepper_;
  Position at_;
  std::vector<TokenId> tokens_;
  std::vector<Checkpoint> checkpoints_;
  std::span<const TokenId> witness_;  // Empty unless the budget is too small for the costs.
  std::size_t witness_followed_ = 0;
  bool has_slack_ = false;  // A mask was made here, and the budget left nothing out of it.
  Recipe recipe_;
  SuffixMemo memo_;
};

}  // namespace maskwright::fsm
