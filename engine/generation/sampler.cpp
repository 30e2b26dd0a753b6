#include "engine/generation/sampler.h"

#include <algorithm>
#include <cmath>
#include <limits>
#include <random>
#include <utility>

#include "kernels/sampling.h"
#include "maskwright/apply_mask.h"

namespace maskwright::generation {
namespace {

using kernels::Candidate;

bool has_a_chance(float logit) { return logit >= std::numeric_limits<float>::lowest(); }

Logprob floored(TokenId token, float value) { return {token, std::max(value, Logprob::kFloor)}; }

/// Likeliest first. It keeps a heap of the best so far, so most logits cost one comparison.
std::vector<Candidate> likeliest(std::span<const float> logits, std::size_t count) {
  const auto outranks = [](const Candidate& a, const Candidate& b) { return !b.reaches(a); };
  std::vector<Candidate> best;
  for (TokenId token = 0; token < std::ssize(logits) && count > 0; ++token) {
    const float logit = logits[token];
    if (best.size() < count ? !has_a_chance(logit) : !(logit > best.front().logit)) continue;
    if (best.size() == count) {
      std::ranges::pop_heap(best, outranks);
      best.pop_back();
    }
    best.push_back({logit, token});
    std::ranges::push_heap(best, outranks);
  }
  std::ranges::sort_heap(best, outranks);
  return best;
}

kernels::Choice best_of(HostRow& row) {
  kernels::Draw greedy = kernels::make_draw({.temperature = 0}, 0, 0);
  greedy.wants_logprob = true;
  return row.sample(greedy);
}

/// A row's log-probabilities, which are all known once the best token's is.
class Normalizer {
 public:
  explicit Normalizer(HostRow& row) {
    const kernels::Choice best = best_of(row);
    best_logit_ = row.logits()[best.token];
    best_logprob_ = best.logprob;
  }

  Logprob of(const Candidate& candidate) const {
    return floored(candidate.token,
                   kernels::below_best(candidate.logit, best_logit_) + best_logprob_);
  }

 private:
  float best_logit_;
  float best_logprob_;
};

std::uint64_t seed_or_entropy(std::optional<std::uint64_t> seed) {
  if (seed) {
    return *seed;
  }
  std::random_device device;
  return std::uniform_int_distribution<std::uint64_t>()(device);
}

StepLogprobs logprobs_of(TokenId token, std::size_t count, HostRow& row) {
  const Normalizer normalizer(row);
  const float logit = row.logits()[token];
  StepLogprobs logprobs{has_a_chance(logit) ? normalizer.of({logit, token})
                                            : Logprob{token, Logprob::kFloor}};
  for (const Candidate& candidate : likeliest(row.logits(), count)) {
    logprobs.top.push_back(normalizer.of(candidate));
  }
  return logprobs;
}

}  // namespace

void HostRow::load(std::span<const float> logits, const kernels::Recipe& mask) {
  logits_.assign(logits.begin(), logits.end());
  mask_.resize(kernels::words_for(logits.size()));
  mask.expand(mask_);
  apply_mask(logits_, mask_);
  if (std::ranges::none_of(logits_, has_a_chance)) {
    std::ranges::fill(logits_, 0.0F);
    apply_mask(logits_, mask_);
  }
}

kernels::Choice HostRow::sample(const kernels::Draw& draw) {
  kernels::Choice choice;
  kernels_->sample({.logits = {logits_.data(), kernels::LogitType::kFloat32, 1,
                               static_cast<int>(logits_.size())},
                    .masks = {mask_.data(), static_cast<int>(mask_.size())},
                    .rows = {1},
                    .draws = &draw,
                    .choices = &choice});
  if (choice.token < 0) throw Error(ErrorCode::kInternal, "the mask allows no token");
  return choice;
}

StepLogprobs score(std::span<const float> logits, const kernels::Recipe& mask, TokenId token,
                   std::size_t count, HostRow& row) {
  row.load(logits, mask);
  StepLogprobs logprobs = logprobs_of(token, count, row);
  const float own = row.logits()[token];
  logprobs.rank = 1 + std::ranges::count_if(row.logits(), [&](float other) { return other > own; });
  return logprobs;
}

Logprob likeliest_token(std::span<const float> logits, const kernels::Recipe& mask, HostRow& row) {
  row.load(logits, mask);
  const kernels::Choice best = best_of(row);
  return floored(best.token, best.logprob);
}

Sampler::Sampler(Sampling settings, std::optional<std::size_t> top_logprobs,
                 std::span<const TokenId> prompt)
    : shaper_(std::move(settings), prompt),
      top_logprobs_(top_logprobs),
      seed_(seed_or_entropy(shaper_.settings().seed)) {}

bool Sampler::needs_host() const {
  return shaper_.cuts() || top_logprobs_ > std::size_t{kernels::kMostTopLogprobs} ||
         shaper_.adjustments().size() > kernels::kMostAdjustments;
}

kernels::Draw Sampler::draw(std::size_t step) const {
  const Sampling& settings = shaper_.settings();
  if (shaper_.cuts()) return kernels::make_draw({.temperature = settings.temperature}, seed_, step);
  return kernels::make_draw({settings.temperature, settings.top_k, settings.top_p, settings.min_p},
                            seed_, step);
}

kernels::RowPlan Sampler::plan(const kernels::Recipe& mask, std::size_t step) const {
  if (needs_host()) return {&mask};
  kernels::Draw fused = draw(step);
  fused.wants_logprob = top_logprobs_.has_value();
  fused.top_logprobs = static_cast<std::uint8_t>(top_logprobs_.value_or(0));
  return {&mask, fused, shaper_.adjustments(), shaper_.penalties()};
}

Pick Sampler::pick(const kernels::Choice& choice, const kernels::TopLogprobs& top) const {
  if (!top_logprobs_) return {choice.token};
  StepLogprobs logprobs{floored(choice.token, choice.logprob)};
  for (const auto& [token, logprob] : std::span(top.ranked).first(*top_logprobs_)) {
    if (token >= 0) logprobs.top.push_back(floored(token, logprob));
  }
  return {choice.token, std::move(logprobs)};
}

Pick Sampler::sample(std::span<const float> logits, const kernels::Recipe& mask, std::size_t step,
                     HostRow& row) {
  row.load(logits, mask);
  shaper_.adjust(row.logits());
  if (shaper_.cuts()) shaper_.cut(row.logits());
  const TokenId token = row.sample(draw(step)).token;
  if (!top_logprobs_) return {token};

  row.load(logits, mask);
  return {token, logprobs_of(token, *top_logprobs_, row)};
}

Pick Sampler::certain(TokenId token) const {
  if (!top_logprobs_) return {token};
  const Logprob logprob{token, 0};
  return {token, StepLogprobs{logprob, std::vector(*top_logprobs_ > 0 ? 1 : 0, logprob)}};
}

}  // namespace maskwright::generation
