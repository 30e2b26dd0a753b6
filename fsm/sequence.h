// One output, token by token, with its budget and its undo log. This is what a Matcher wraps.
//
// With 5 tokens left, one is for the next token and one for the end token. So the mask allows only
// tokens after which the machine's cost is at most 3.
//
// Invariant under a budget: a known completion, and an end token, fit the tokens that are left.
// That completion is the one that the costs describe, or else the automaton's witness.
//
// When the machine reaches a limit of its own, such as that on nesting, its present cost acts as
// the budget. Each token must then lower the cost, until the output is within that limit again.
//
// The undo log is the tokens, and a checkpoint every 64. Going back replays from the last
// checkpoint.
#pragma once

#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsm/automaton.h"
#include "fsm/bounded_mask.h"
#include "fsm/text/recipe.h"

namespace maskwright::fsm {

/// A copy is independent of the original.
class Sequence {
 public:
  /// Throws ConstraintError if no document is known to fit `max_tokens`. `mask_work` replaces
  /// limits::mask_work().
  Sequence(std::shared_ptr<const Automaton> automaton, std::optional<std::size_t> max_tokens,
           std::optional<std::size_t> mask_work = std::nullopt);

  const Automaton& automaton() const { return *automaton_; }
  const TokenTexts& token_texts() const { return *texts_; }
  std::span<const TokenId> tokens() const { return tokens_; }
  std::size_t length() const { return tokens_.size(); }
  bool can_finish() const { return machine_->is_complete(); }
  bool is_finished() const { return length() > 0 && texts_->is_end(tokens_.back()); }
  std::vector<Span> spans() const { return machine_->spans(tokens_); }
  std::size_t undecided_bytes() const { return machine_->undecided_bytes(); }

  // For a caller that drafts without a budget, and imposes one late. `left` counts the tokens that
  // may still come, the end token included.

  /// A number of tokens that is enough to complete the output from here, without the end token.
  Cost cost();
  /// Whether a known completion fits.
  bool fits(std::size_t left);
  /// The invariant holds from here on if fits(left). Otherwise a mask may be empty.
  void set_tokens_left(std::size_t left);
  void lift_budget();

  /// The next mask. It lasts until another is made.
  const Recipe& recipe() { return recipe(near_limit()); }
  void fill_mask(std::span<MaskWord> mask) { recipe().expand(mask); }
  /// The same mask, by trying every token. It is what tests hold fill_mask() to.
  void fill_reference_mask(std::span<MaskWord> mask);
  /// Whether the budget, or a limit on the output, keeps any token out of the mask. The limit on a
  /// mask's work counts too, but only once that mask has been made.
  bool budget_binds();

  bool accept(TokenId token);
  /// `count` is at most length().
  void rollback(std::size_t count);
  std::string forced_bytes(std::size_t most = grammar::limits::kForcedBytes) {
    return machine_->forced_bytes(most);
  }

 private:
  /// A copy has a machine of its own.
  struct OwnedMachine : std::unique_ptr<Machine> {
    explicit OwnedMachine(std::unique_ptr<Machine> machine) : unique_ptr(std::move(machine)) {}
    OwnedMachine(const OwnedMachine& other) : unique_ptr(other->clone()) {}
    OwnedMachine& operator=(const OwnedMachine&) = delete;
    ~OwnedMachine() = default;
  };
  static constexpr std::size_t kTokensPerCheckpoint = 64;
  static constexpr std::size_t kTokensPerStaleCheck = 8;

  bool allows(TokenId token, CostLimit limit);
  bool step(TokenId token);

  /// Steps again through the tokens since a checkpoint.
  void replay(std::size_t checkpoint);
  void keep_within_limits();
  void keep_costs();
  /// Replays the output on a new machine.
  void restart();
  /// Whether the output so far is a prefix of the witness, whose rest fits in `left` tokens.
  bool witness_fits(std::size_t left) const;

  const Recipe& recipe(CostLimit limit);
  /// The most that the position after the next token may cost.
  CostLimit limit() const;
  /// As limit(), but nothing if no token could exceed it. Masks can then ignore costs.
  CostLimit near_limit() const;
  /// The witness's next token, while the output follows it.
  std::span<const TokenId> next_of_witness() const;

  std::shared_ptr<const Automaton> automaton_;
  const TokenTexts* texts_;
  std::optional<Cost> budget_;
  CostLimit forced_limit_;  // As limit(), while the machine is past a limit.
  OwnedMachine machine_;
  bool has_costs_;
  std::vector<TokenId> tokens_;
  std::size_t next_restart_ = 0;      // So that replays take a bounded share of the time.
  std::span<const TokenId> witness_;  // Empty unless the budget is too small for the costs.
  std::size_t witness_followed_ = 0;
  std::size_t mask_work_;
  std::optional<MaskExtent> extent_;  // Of the last mask, if it was made here under this budget.
  Recipe recipe_;
  bool is_recipe_current_ = false;  // `recipe_` is the present mask, unless a limit is near.
};

}  // namespace maskwright::fsm
