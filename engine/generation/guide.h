// What one request may write next, and where it may end.
#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "fsm/masks/recipe.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

/// What every request needs to know about a model's tokens.
struct ModelTokens {
  explicit ModelTokens(const Model& model);

  Vocabulary vocabulary;
  std::vector<MaskWord> unconstrained;  ///< Allows all but padding.
  std::array<std::optional<TokenId>, 256> of_byte;
};

/// A request's constraint, if it has one, together with its own stop tokens.
class Guide {
 public:
  /// `tokens` must outlive the guide. Throws ConstraintError if `budget` is too small.
  Guide(const ModelTokens& tokens, const GenerationRequest& request, std::size_t budget);

  /// Works out the next token's mask, which is never empty.
  void update_mask();
  const kernels::Recipe& mask() const { return mask_; }

  /// Takes a token from the last mask. Returns a reason if it ends the output.
  std::optional<FinishReason> accept(TokenId token);

  /// Whether the first `length` bytes of the output satisfy the constraint. Only for a request
  /// that has stop strings.
  bool may_end_after(std::size_t length) const;

  bool budget_steered() const { return budget_steered_; }

 private:
  void hide_stop_tokens();

  const ModelTokens* tokens_;
  std::vector<TokenId> stop_tokens_;
  std::optional<Matcher> matcher_;
  fsm::Recipe mask_;
  bool budget_steered_ = false;

  // A stop string can begin inside a token. To judge the text before it, that token's first bytes
  // are fed one at a time, which takes more tokens than a budget may have left.
  std::optional<Matcher> unbudgeted_;
  std::vector<TokenId> accepted_;
  std::size_t accepted_bytes_ = 0;
};

}  // namespace maskwright::generation
