// One sequence's progress through a constraint.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "maskwright/rejection.h"
#include "maskwright/span.h"
#include "maskwright/vocabulary.h"

namespace maskwright {

namespace engine {
struct MatcherAccess;
}
namespace fsm {
class Sequence;
}

/// Made by Constraint::matcher(), and keeps its constraint alive. Use it on one thread at a time.
class Matcher {
 public:
  Matcher(Matcher&&) noexcept;
  Matcher& operator=(Matcher&&) noexcept;
  Matcher(const Matcher&) = delete;
  Matcher& operator=(const Matcher&) = delete;
  ~Matcher();

  /// Writes the tokens that may come next, of which there is always one. After the end, those are
  /// the end tokens. Throws Error unless `mask` has Vocabulary::mask_words() words.
  void fill_mask(std::span<MaskWord> mask);

  /// Returns false, and changes nothing, if the token is not allowed.
  bool accept(TokenId token);

  /// Takes back the last `count` accepted tokens. Throws Error if there are fewer.
  void rollback(std::size_t count);

  /// An independent copy, which can also roll back to before the fork.
  Matcher fork() const;

  /// How many of `tokens`, from the first on, would be accepted. Changes nothing.
  std::size_t validate(std::span<const TokenId> tokens);

  /// For speculative decoding: `masks` is a matrix of `draft.size() + 1` rows, and row i gets the
  /// mask that follows the first i tokens. Returns validate(draft). The rows past that number can
  /// never be sampled from, and allow everything. Changes nothing. Throws Error for another shape.
  std::size_t fill_draft_masks(std::span<const TokenId> draft, std::span<MaskWord> masks);

  /// Why accept() would refuse the token, if it would. Changes nothing. It rereads the whole
  /// output, so it is for reports and not for every step.
  std::optional<Rejection> explain(TokenId token);

  /// The bytes that every valid continuation starts with, up to 4,096 of them. In a structural tag,
  /// a control token is its name.
  std::string forced_bytes();

  /// The tags of a structural tag that the output has opened, in the order of their starts.
  std::vector<Span> spans() const;

  /// Whether the output so far is complete, so that an end token is allowed.
  bool can_finish() const;

  /// Whether an end token was accepted.
  bool finished() const;

  /// Whether the token budget, or the limit on nesting, keeps any token out of the next mask. Cheap
  /// after fill_mask().
  bool budget_binds();

 private:
  friend class Constraint;
  friend struct engine::MatcherAccess;

  explicit Matcher(std::unique_ptr<fsm::Sequence> sequence);

  std::unique_ptr<fsm::Sequence> sequence_;
};

}  // namespace maskwright
