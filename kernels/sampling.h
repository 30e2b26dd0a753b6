// The sampling algorithm, written once for the CPU and the GPU. Each supplies only the passes over
// a row.
//
// Candidates are the allowed tokens whose logit is neither NaN nor -inf. They rank by logit, then
// by lower id, so top-k, top-p and min-p each keep everything down to some floor. A token is drawn
// by walking the kept candidates in id order, which needs no sort.
//
// Top-p needs no floor of its own. Its nucleus is the best candidates that together hold that share
// of the weight. Draw from everything that top-k and min-p keep, and then add up the weight of the
// candidates that outrank the pick. If that is less than the nucleus, the pick is inside it.
// Otherwise those candidates hold the whole nucleus, so draw again from among them. With
// probabilities 0.5, 0.3 and 0.2 and a top_p of 0.6, a pick of the third is outranked by 0.8, so
// the draw is repeated over the first two. That takes 1 + ln(1 / top_p) rounds on average, and each
// skips the parts of the row whose best logit is under the floor.
//
// Biases and penalties touch few tokens, so they are written into the row, after the log
// probabilities have been taken from it, and taken out again after the draw.
//
// Invariant: a choice is a function of the row, its mask, adjustments and Draw alone. Weights are
// integers, whose sums do not depend on order, and come from single IEEE operations that the build
// keeps from fusing. So every instruction set and every GPU picks the same token.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>
#include <cstring>

#include "kernels/jobs.h"

namespace maskwright::kernels {

constexpr float kLog2E = 1.44269504F;
constexpr std::int32_t kLastToken = INT32_MAX;

/// The best candidate weighs 2 to this power. Rounding moves any other by at most one half.
constexpr int kWeightBits = 30;
/// A candidate weighs nothing if its probability, over the best one's, is at most 2 to this power.
constexpr float kWeightless = -(kWeightBits + 2);

struct Candidate {
  float logit;
  std::int32_t token;

  /// False for a NaN.
  MASKWRIGHT_PORTABLE bool reaches(const Candidate& floor) const {
    return logit > floor.logit || (logit == floor.logit && token <= floor.token);
  }
};

/// Every candidate reaches it.
MASKWRIGHT_PORTABLE Candidate lowest_floor() { return {-FLT_MAX, kLastToken}; }

template <class To, class From>
MASKWRIGHT_PORTABLE To same_bits(const From& from) {
  static_assert(sizeof(To) == sizeof(From));
  To to;
  memcpy(&to, &from, sizeof to);
  return to;
}

// `Float` and `Bits` are float and std::uint32_t, or vectors of them.

/// Zero, and not NaN, where both are infinite.
template <class Float>
MASKWRIGHT_PORTABLE Float below_best(Float logit, float best) {
  const Float gap = logit - best;
  return gap < 0.0F ? gap : Float{};
}

/// 2^(kWeightBits + exponent) + 1/2, for the caller to truncate. It is off by under 3 parts in
/// 10^7.
template <class Bits, class Float>
MASKWRIGHT_PORTABLE Float weight_of_exponent(Float exponent) {
  constexpr float kRounder =
      0x1.8p23F + kWeightBits;  // Adding it leaves an integer in the low bits.
  exponent = exponent > kWeightless ? exponent : Float{} + kWeightless;
  const Float rounded = exponent + kRounder;
  const Float x = exponent - (rounded - kRounder);
  // The minimax polynomial for 2^x on [-1/2, 1/2] that is exact at zero.
  Float power = x * 0.0013264727F + 0.009671513F;
  power = power * x + 0.055507336F;
  power = power * x + 0.24022242F;
  power = power * x + 0.693147F;
  power = power * x + 1.0F;
  return same_bits<Float>(same_bits<Bits>(power) + (same_bits<Bits>(rounded) << 23U)) + 0.5F;
}

/// A distribution over a row's candidates.
struct Odds {
  Candidate floor;  ///< Those that rank lower weigh nothing.
  float best;
  float scale;

  MASKWRIGHT_PORTABLE std::uint32_t weight(const Candidate& candidate) const {
    const float value =
        weight_of_exponent<std::uint32_t>(below_best(candidate.logit, best) * scale);
    return candidate.reaches(floor) ? static_cast<std::uint32_t>(value) : 0;
  }

  /// Whether no logit up to this one has any weight.
  MASKWRIGHT_PORTABLE bool rules_out(float logit) const {
    return logit < floor.logit || below_best(logit, best) * scale <= kWeightless;
  }
};

/// Output number `index` of the SplitMix64 generator.
MASKWRIGHT_PORTABLE std::uint64_t random_bits(std::uint64_t seed, std::uint64_t index) {
  std::uint64_t bits = seed + (index + 1) * 0x9E3779B97F4A7C15U;
  bits = (bits ^ (bits >> 30U)) * 0xBF58476D1CE4E5B9U;
  bits = (bits ^ (bits >> 27U)) * 0x94D049BB133111EBU;
  return bits ^ (bits >> 31U);
}

/// Uniform below `total`, which is positive.
MASKWRIGHT_PORTABLE std::uint64_t random_below(std::uint64_t total, const Draw& draw,
                                               std::uint64_t round) {
  const double share = static_cast<double>(random_bits(draw.key, round) >> 11U) * 0x1p-53;
  const auto offset = static_cast<std::uint64_t>(share * static_cast<double>(total));
  return offset < total ? offset : total - 1;
}

/// First the bias, then the repetition penalty, and then the other two. A logit that is -inf or NaN
/// stays so, and the penalties leave a finite one finite.
MASKWRIGHT_PORTABLE float adjusted(float logit, const Adjustment& item,
                                   const Penalties& penalties) {
  logit += item.bias;
  const std::uint32_t uses = item.output_uses;
  if ((uses == 0 && item.is_in_prompt == 0) || !(fabsf(logit) <= FLT_MAX)) return logit;
  double value = logit;
  value = value > 0 ? value / penalties.repetition : value * penalties.repetition;
  value -= penalties.frequency * static_cast<double>(uses);
  value -= uses > 0 ? penalties.presence : 0;
  return static_cast<float>(fmin(fmax(value, double{-FLT_MAX}), double{FLT_MAX}));
}

/// Turns a row's logits into log probabilities.
struct LogSoftmax {
  float best;
  float log_total;
  bool is_level;  ///< Every logit counts as zero.

  MASKWRIGHT_PORTABLE Choice of(const Candidate& candidate) const {
    if (is_level) return {candidate.token, 0.0F - log_total};
    const bool has_a_chance = candidate.logit >= -FLT_MAX;
    return {candidate.token,
            has_a_chance ? below_best(candidate.logit, best) - log_total : -INFINITY};
  }
};

// A `Row` has these passes:
//   float find_best()                  The highest logit of a candidate, or -inf. It comes first.
//   void level()                       Makes every allowed logit count as zero, if none is usable.
//   Candidate find_floor(k, best)      A floor that the k best candidates reach, and no others.
//   uint64_t tally(odds)               The total weight.
//   Candidate locate(odds, offset)     The candidate whose weight spans `offset`, in id order. The
//                                      odds are those of the last tally.
//   void list_top(k, log_softmax)      Writes the row's TopLogprobs.
//   void keep(log_softmax), kept()     Hold it during the draw, which leaves a GPU no registers.
//   bool adjusts()                     Whether the row has adjustments.
//   float adjust()                     Applies them, and returns what find_best() now would.
//   float restore(token)               Undoes that, and returns the token's own logit.

template <class Row>
MASKWRIGHT_PORTABLE Candidate draw_candidate(Row& row, const Draw& draw, float best) {
  Odds odds{draw.top_k > 1 ? row.find_floor(draw.top_k, best) : lowest_floor(), best, draw.scale};
  const bool is_greedy = draw.top_k == 1;
  const bool has_nucleus = !is_greedy && draw.top_p < 1;

  // The nucleus is a share of what top-k keeps, whatever min-p then removes.
  std::uint64_t total = has_nucleus ? row.tally(odds) : 0;
  const double nucleus = static_cast<double>(draw.top_p) * static_cast<double>(total);
  const float least = is_greedy ? best : best - draw.widest_gap;
  const bool raises_floor = least > odds.floor.logit;
  if (raises_floor) odds.floor = {least, kLastToken};
  if (raises_floor || !has_nucleus) total = row.tally(odds);

  for (std::uint64_t round = 0;; ++round) {
    const Candidate pick = row.locate(odds, is_greedy ? 0 : random_below(total, draw, round));
    if (!has_nucleus) return pick;
    odds.floor = {pick.logit, pick.token - 1};
    total = row.tally(odds);
    if (total == 0 || static_cast<double>(total) < nucleus) return pick;
  }
}

/// The odds of the first tally that choose() will ask for, so that a device can compute it ahead.
/// `best` is the best logit of a row that has a candidate. The scale is zero if the odds depend on
/// more than `best`, or if computing ahead would save little.
MASKWRIGHT_PORTABLE Odds first_odds(const Draw& draw, bool adjusts, float best) {
  if (draw.wants_logprob) return {lowest_floor(), best, kLog2E};
  const bool starts_with_min_p = !(draw.top_p < 1) && best - draw.widest_gap > -FLT_MAX;
  return {lowest_floor(), best, adjusts || draw.top_k > 0 || starts_with_min_p ? 0 : draw.scale};
}

/// If no allowed token is a candidate, they all count as equally likely.
template <class Row>
MASKWRIGHT_PORTABLE Choice choose(Row& row, const Draw& draw) {
  float best = row.find_best();
  const bool is_level = best < -FLT_MAX;
  if (is_level) {
    row.level();
    best = row.find_best();
    if (best < -FLT_MAX) return {};
  }
  LogSoftmax log_softmax{best, 0, is_level};
  if (draw.wants_logprob) {
    const auto total = static_cast<float>(row.tally({lowest_floor(), best, kLog2E}));
    log_softmax.log_total = logf(total / (1U << kWeightBits));
    if (draw.top_logprobs > 0) row.list_top(draw.top_logprobs, log_softmax);
  }
  row.keep(log_softmax);
  if (row.adjusts()) best = row.adjust();
  if (best < -FLT_MAX) {  // The biases took every candidate past the lowest float.
    row.level();
    best = row.find_best();
  }
  Candidate pick = draw_candidate(row, draw, best);
  if (row.adjusts()) pick.logit = row.restore(pick.token);
  return draw.wants_logprob ? row.kept().of(pick) : Choice{pick.token, 0};
}

}  // namespace maskwright::kernels
