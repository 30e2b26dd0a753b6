// Sampling without a full sort. top_k selects in linear time, and top_p pops a heap only until the
// nucleus is full, so a step costs O(n + kept log n) for n candidates. Candidates are totally
// ordered and are drawn from in that order or by id, so a seed means the same on any standard
// library.
#include "engine/generation/sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "engine/generation/mask_bits.h"

namespace maskwright::generation {
namespace {

constexpr float kLargest = std::numeric_limits<float>::max();

constexpr auto kLikelier = [](const Candidate& a, const Candidate& b) {
  return a.logit != b.logit ? a.logit > b.logit : a.token < b.token;
};
constexpr auto kLessLikely = [](const Candidate& a, const Candidate& b) { return kLikelier(b, a); };

const Candidate& best_of(std::span<const Candidate> candidates) {
  return *std::ranges::min_element(candidates, kLikelier);
}

/// Unnormalised probabilities, in which the best candidate weighs 1.
class Weights {
 public:
  Weights(std::span<const Candidate> candidates, double temperature)
      : best_(best_of(candidates).logit), temperature_(temperature) {}

  double log(float logit) const { return (logit - best_) / temperature_; }
  double of(const Candidate& candidate) const { return std::exp(log(candidate.logit)); }

  double sum(std::span<const Candidate> candidates) const {
    double total = 0.0;
    for (const Candidate& candidate : candidates) {
      total += of(candidate);
    }
    return total;
  }

 private:
  double best_;
  double temperature_;
};

std::span<Candidate> keep_top_k(std::span<Candidate> candidates, std::size_t count) {
  const std::span<Candidate> kept = candidates.first(count);
  std::ranges::nth_element(candidates, kept.end(), kLikelier);
  std::ranges::sort(kept, kLikelier);
  return kept;
}

/// The fewest of the likeliest candidates that together reach `share` of the weight.
std::span<Candidate> keep_top_p(std::span<Candidate> candidates, const Weights& weights,
                                double share) {
  double missing = share * weights.sum(candidates);
  std::ranges::make_heap(candidates, kLessLikely);
  std::size_t rest = candidates.size();
  do {
    std::ranges::pop_heap(candidates.first(rest), kLessLikely);
    missing -= weights.of(candidates[--rest]);
  } while (missing > 0.0 && rest > 0);
  return candidates.subspan(rest);
}

TokenId draw(std::span<const Candidate> candidates, const Weights& weights, double uniform) {
  double left = uniform * weights.sum(candidates);
  for (const Candidate& candidate : candidates) {
    left -= weights.of(candidate);
    if (left < 0.0) {
      return candidate.token;
    }
  }
  return best_of(candidates).token;  // Rounding left a remainder.
}

std::uint64_t seed_or_entropy(std::optional<std::uint64_t> seed) {
  if (seed) {
    return *seed;
  }
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

}  // namespace

void find_candidates(std::span<const float> logits, std::span<const MaskWord> mask,
                     std::vector<Candidate>& candidates) {
  const auto size = static_cast<TokenId>(logits.size());
  candidates.clear();
  for (TokenId token = 0; token < size; ++token) {
    const float logit = logits[static_cast<std::size_t>(token)];
    if (logit >= -kLargest) {
      candidates.push_back({token, std::min(logit, kLargest)});
    }
  }
  if (!candidates.empty()) {
    return;
  }
  for (TokenId token = 0; token < size; ++token) {
    if (allows(mask, token)) {
      candidates.push_back({token, 0.0F});
    }
  }
}

StepLogprobs logprobs(std::span<const Candidate> candidates, TokenId chosen, std::size_t top) {
  const Weights weights(candidates, 1.0);
  const double log_total = std::log(weights.sum(candidates));
  const auto logprob = [&](const Candidate& candidate) {
    const double value = weights.log(candidate.logit) - log_total;
    return Logprob{candidate.token, static_cast<float>(std::max<double>(value, Logprob::kFloor))};
  };

  std::vector<Candidate> likeliest(std::min(top, candidates.size()));
  std::ranges::partial_sort_copy(candidates, likeliest, kLikelier);
  StepLogprobs step{logprob(*std::ranges::find(candidates, chosen, &Candidate::token)), {}};
  for (const Candidate& candidate : likeliest) {
    step.top.push_back(logprob(candidate));
  }
  return step;
}

Sampler::Sampler(Sampling settings)
    : settings_(std::move(settings)), random_(seed_or_entropy(settings_.seed)) {
  if (!std::isfinite(settings_.temperature) || settings_.temperature < 0.0F) {
    throw Error(ErrorCode::kInvalid, "temperature must be finite and at least 0");
  }
  if (std::isnan(settings_.top_p) || settings_.top_p < 0.0F || settings_.top_p > 1.0F) {
    throw Error(ErrorCode::kInvalid, "top_p must be from 0 to 1");
  }
  for (const auto& [token, bias] : settings_.logit_bias) {
    if (!std::isfinite(bias)) {
      throw Error(ErrorCode::kInvalid, "logit_bias must be finite");
    }
  }
}

TokenId Sampler::sample(std::span<Candidate> candidates) {
  add_bias(candidates);
  if (settings_.temperature == 0.0F) {
    return best_of(candidates).token;
  }
  const Weights weights(candidates, settings_.temperature);
  if (settings_.top_k > 0 && settings_.top_k < candidates.size()) {
    candidates = keep_top_k(candidates, settings_.top_k);
  }
  if (settings_.top_p < 1.0F) {
    candidates = keep_top_p(candidates, weights, settings_.top_p);
  }
  // The top 53 bits. The standard's distributions differ between libraries.
  const double uniform = static_cast<double>(random_() >> 11U) * 0x1p-53;
  return draw(candidates, weights, uniform);
}

void Sampler::add_bias(std::span<Candidate> candidates) const {
  for (const auto& [token, bias] : settings_.logit_bias) {
    const auto found = std::ranges::lower_bound(candidates, token, {}, &Candidate::token);
    if (found != candidates.end() && found->token == token) {
      found->logit = std::clamp(found->logit + bias, -kLargest, kLargest);
    }
  }
}

}  // namespace maskwright::generation
