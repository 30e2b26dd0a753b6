// The sampling settings that the fused kernel does not have, applied to a row on the host.
#pragma once

#include <cstddef>
#include <span>
#include <unordered_map>
#include <vector>

#include "maskwright/generator.h"

namespace maskwright::generation {

struct Chance {
  TokenId token = 0;
  double probability = 0;
};

/// Holds one output's history. It only lowers logits or moves finite ones, so it lifts no mask.
class Shaper {
 public:
  /// Throws Error (kInvalid) for a setting out of range.
  Shaper(Sampling settings, std::span<const TokenId> prompt);

  const Sampling& settings() const { return settings_; }

  /// Whether there is a bias or a penalty.
  bool adjusts() const;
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
  struct Uses {
    bool is_in_prompt = false;
    std::size_t in_output = 0;
  };

  Sampling settings_;
  std::unordered_map<TokenId, Uses> uses_;
  double most_surprise_ = 0;               ///< Mirostat's mu, in bits.
  std::vector<double> earlier_surprises_;  ///< Under mirostat, mu before each token.
  std::vector<Chance> kept_;               ///< By the last cut(), until note().
};

}  // namespace maskwright::generation
