#include "tests/kernels/reference.h"

#include <algorithm>
#include <bit>
#include <cfloat>
#include <cmath>
#include <limits>
#include <vector>

#include "kernels/sampling.h"

namespace maskwright::kernels {
namespace {

constexpr float kInfinity = std::numeric_limits<float>::infinity();

bool is_hopeless(float logit) { return std::isnan(logit) || logit == -kInfinity; }

/// Masked tokens get -inf. If no other has a chance, those all get zero.
std::vector<float> masked(std::span<const float> logits, std::span<const std::uint32_t> mask) {
  std::vector<float> values(logits.size(), -kInfinity);
  std::vector<float> level = values;
  for (std::size_t token = 0; token < std::min(logits.size(), 32 * mask.size()); ++token) {
    if ((mask[token / 32] >> token % 32 & 1U) == 0) continue;
    values[token] = logits[token];
    level[token] = 0;
  }
  return std::ranges::all_of(values, is_hopeless) ? level : values;
}

void adjust(std::vector<float>& logits, std::span<const Adjustment> adjustments,
            const Penalties& penalties) {
  for (const Adjustment& item : adjustments) {
    float& logit = logits[item.token];
    logit += item.bias;
    if (!std::isfinite(logit)) continue;
    double value = logit;
    if (item.is_in_prompt != 0 || item.output_uses > 0) {
      value = value > 0 ? value / penalties.repetition : value * penalties.repetition;
    }
    if (item.output_uses > 0) {
      value = value - double{penalties.frequency} * item.output_uses - penalties.presence;
    }
    logit = static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
  }
}

/// Best first.
std::vector<Candidate> ranking(std::span<const float> logits) {
  std::vector<Candidate> ranked;
  for (std::int32_t token = 0; token < std::ssize(logits); ++token) {
    if (!is_hopeless(logits[token])) ranked.push_back({logits[token], token});
  }
  std::ranges::stable_sort(ranked, std::greater(), &Candidate::logit);
  return ranked;
}

float logprob(std::span<const Candidate> ranked, const Candidate& pick) {
  if (is_hopeless(pick.logit)) return -kInfinity;
  const auto gap = [&](float logit) {
    return logit == ranked[0].logit ? 0.0 : double{logit} - ranked[0].logit;
  };
  double total = 0;
  for (const Candidate& one : ranked) total += std::exp(gap(one.logit));
  return static_cast<float>(gap(pick.logit) - std::log(total));
}

std::size_t rank_of_pick(std::span<const Candidate> ranked, const Draw& draw) {
  if (draw.top_k == 1) return 0;
  const Odds odds{lowest_floor(), ranked[0].logit, draw.scale};
  std::vector<std::uint64_t> before = {0};  // The weight of all that rank higher.
  for (const Candidate& one : ranked) before.push_back(before.back() + odds.weight(one));

  std::size_t kept = ranked.size();
  if (draw.top_k > 0) kept = std::min<std::size_t>(kept, draw.top_k);
  std::size_t nucleus = 1;
  const double share = double{draw.top_p} * static_cast<double>(before[kept]);
  while (nucleus < kept && static_cast<double>(before[nucleus]) < share) ++nucleus;
  while (ranked[kept - 1].logit < ranked[0].logit - draw.widest_gap) --kept;

  for (std::uint64_t round = 0;; ++round) {
    std::vector<std::pair<std::int32_t, std::size_t>> by_id(kept);
    for (std::size_t rank = 0; rank < kept; ++rank) by_id[rank] = {ranked[rank].token, rank};
    std::ranges::sort(by_id);
    std::uint64_t offset = random_below(before[kept], draw, round);
    for (const auto& [token, rank] : by_id) {
      kept = rank;
      if (offset < odds.weight(ranked[rank])) break;
      offset -= odds.weight(ranked[rank]);
    }
    if (kept < nucleus) return kept;
  }
}

}  // namespace

float value_of(LogitType type, std::uint32_t bits) {
  if (type == LogitType::kFloat32) return std::bit_cast<float>(bits);
  if (type == LogitType::kBfloat16) return std::bit_cast<float>(bits << 16U);
  const auto exponent = static_cast<int>(bits >> 10U & 31U);
  const auto fraction = static_cast<float>(bits & 1023U);
  float magnitude =
      exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
  if (exponent == 31) magnitude = fraction == 0 ? kInfinity : std::nanf("");
  return (bits & 0x8000U) != 0 ? -magnitude : magnitude;
}

std::uint32_t bits_of(LogitType type, float value) {
  const auto wide = std::bit_cast<std::uint32_t>(value);
  if (type == LogitType::kFloat32) return wide;
  if (type == LogitType::kBfloat16) return wide >> 16U;
  const std::uint32_t sign = wide >> 16U & 0x8000U;
  const float magnitude = std::abs(value);
  if (std::isnan(value)) return sign | 0x7E00U;
  if (magnitude >= 0x1p16F) return sign | 0x7C00U;
  if (magnitude < 0x1p-14F) return sign | static_cast<std::uint32_t>(magnitude * 0x1p24F);
  return sign | (((wide & 0x7FFFFFFFU) >> 13U) - ((127U - 15U) << 10U));
}

Sorted sample_by_sorting(std::span<const float> logits, std::span<const std::uint32_t> mask,
                         const Draw& draw, std::span<const Adjustment> adjustments,
                         const Penalties& penalties) {
  const std::vector<float> own = masked(logits, mask);
  const std::vector<Candidate> ranked = ranking(own);
  if (ranked.empty()) return {};
  std::vector<float> changed = own;
  adjust(changed, adjustments, penalties);
  const std::vector<Candidate> drawn_from =
      adjustments.empty() ? ranked : ranking(masked(changed, mask));
  const std::int32_t token = drawn_from[rank_of_pick(drawn_from, draw)].token;
  Sorted sorted{{token, draw.wants_logprob ? logprob(ranked, {own[token], token}) : 0},
                std::vector<Choice>(draw.top_logprobs)};
  for (std::size_t rank = 0; rank < std::min(ranked.size(), sorted.top.size()); ++rank) {
    sorted.top[rank] = {ranked[rank].token, logprob(ranked, ranked[rank])};
  }
  return sorted;
}

}  // namespace maskwright::kernels
