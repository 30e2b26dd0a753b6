// The sampling settings that depend on the output so far, and the cutoffs that the fused kernel
// does not have, which are applied to a row on the host.
#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "kernels/jobs.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

struct Chance {
  TokenId token = 0;
  double probability = 0;
};

/// Holds one output's history. It never makes a logit of -inf finite, so it cannot undo a mask.
class Shaper {
 public:
  /// Throws Error (kInvalid) for a setting out of range.
  Shaper(Sampling settings, std::span<const TokenId> prompt);

  const Sampling& settings() const { return settings_; }

  /// The tokens that have a bias or a penalty. The list lasts until note() or forget().
  std::span<const kernels::Adjustment> adjustments() const { return adjustments_; }
  kernels::Penalties penalties() const;
  /// Applies those biases and penalties on the host, as the kernel would.
  void adjust(std::span<float> logits) const;

  /// Whether a cutoff needs the whole distribution. cut() then also does top_k, top_p and min_p.
  bool cuts() const;
  /// Sets the logits of the tokens that the cutoffs drop to -inf. Some token always remains.
  void cut(std::span<float> logits);

  /// Takes each token of the output, whether it was sampled or forced.
  void note(TokenId token);
  /// Takes back the last of them.
  void forget(std::span<const TokenId> tokens);

 private:
  bool penalizes() const;
  kernels::Adjustment& adjustment_of(TokenId token);

  Sampling settings_;
  std::vector<kernels::Adjustment> adjustments_;
  std::unordered_map<TokenId, std::size_t> adjustment_index_;
  double most_surprise_ = 0;               ///< Mirostat's mu, in bits.
  std::vector<double> earlier_surprises_;  ///< Under mirostat, mu before each token.
  std::vector<Chance> kept_;               ///< By the last cut(), until note().
};

}  // namespace maskwright::generation
