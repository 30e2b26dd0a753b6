// Picks a token from a row of masked logits.
#pragma once

#include <cstddef>
#include <random>
#include <span>
#include <vector>

#include "maskwright/generator.h"

namespace maskwright::generation {

struct Candidate {
  TokenId token = 0;
  float logit = 0.0F;  ///< Finite.
};

/// Lists the tokens that have a chance, by id: those whose logit is neither NaN nor -inf. If there
/// are none, all that `mask` allows are equally likely.
void find_candidates(std::span<const float> logits, std::span<const MaskWord> mask,
                     std::vector<Candidate>& candidates);

StepLogprobs logprobs(std::span<const Candidate> candidates, TokenId chosen, std::size_t top);

/// One for each request, so that a seed's draws do not depend on other requests.
class Sampler {
 public:
  /// Throws Error (kInvalid) for a setting out of range.
  explicit Sampler(Sampling settings);

  /// `candidates` come from find_candidates(), and are used as scratch space.
  TokenId sample(std::span<Candidate> candidates);

 private:
  void add_bias(std::span<Candidate> candidates) const;

  Sampling settings_;
  std::mt19937_64 random_;
};

}  // namespace maskwright::generation
