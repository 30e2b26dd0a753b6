// What one request may write next, and where it may end.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "engine/generation/phase.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

/// The phases of a request's output, together with its wishes about single tokens. Where those
/// wishes would leave no token, they give way.
class Guide {
 public:
  /// `budget` is at least the plot's cost, or kUnlimited.
  Guide(std::unique_ptr<const Plot> plot, const GenerationRequest& request, std::size_t budget);

  /// The next token's mask, which is never empty. It lasts until accept().
  const kernels::Recipe& mask();

  /// Takes a token from the mask. Returns a reason if it ends the output.
  std::optional<FinishReason> accept(TokenId token, Written& written);

  /// The bytes that every way forward begins with.
  std::string forced_bytes() { return phase_->forced_bytes(left_); }
  /// An end token, if nothing else can follow.
  std::optional<TokenId> forced_end();

  /// Whether a stop string may end the output after the first `length` bytes of the answer.
  bool may_end_after(std::size_t length) const;
  void flush(Written& written) { phase_->flush(written); }

  bool is_free() const { return phase_->is_free(left_); }
  bool is_thinking() const { return phase_->is_thinking(); }
  bool budget_steered() const { return budget_steered_; }

 private:
  void update_mask();
  void hide(std::span<const TokenId> tokens);
  void keep_only_allowed();
  std::vector<MaskWord> expand_without(std::span<const TokenId> tokens) const;

  std::unique_ptr<const Plot> plot_;
  const ModelTokens* tokens_;
  std::unique_ptr<Phase> phase_;
  std::size_t left_;
  std::size_t written_ = 0;

  std::vector<TokenId> stop_tokens_;
  std::vector<TokenId> banned_;
  std::vector<TokenId> allowed_;
  std::size_t min_tokens_;
  bool ignores_eos_;

  Offer offer_;  ///< Its base is the mask, and points into its lists.
  bool has_mask_ = false;
  bool budget_steered_ = false;
};

}  // namespace maskwright::generation
