// What is done on the host. tests/kernels has the sampling itself.
#include "engine/generation/sampler.h"

#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <limits>
#include <numeric>

namespace maskwright::generation {
namespace {

using ::testing::DoubleNear;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::FloatNear;
using ::testing::Pointwise;

constexpr float kInfinity = std::numeric_limits<float>::infinity();

class HostSampling : public ::testing::Test {
 protected:
  HostSampling() { mask.add({&allowed}); }

  Pick sample(Sampler sampler, std::size_t step = 0) {
    return sampler.sample(logits, mask, step, row);
  }

  Pick sample_fused(const Sampler& sampler, std::size_t step) {
    const auto kernel = kernels::BatchSampler::on_cpu(1, allowed.size());
    kernels::Choice choice;
    kernels::TopLogprobs top;
    kernel->prepare(std::array{sampler.plan(mask, step)});
    kernel->run({logits.data(), kernels::LogitType::kFloat32, 1, static_cast<int>(logits.size())},
                0, {&choice, 1}, {&top, 1});
    return sampler.pick(choice, top);
  }

  void expect_frequencies(Sampling settings, const std::vector<double>& expected) {
    constexpr int kDraws = 20'000;
    settings.seed = 7;
    const Sampler sampler(settings, std::nullopt);
    std::vector<double> shares(logits.size());
    for (int step = 0; step < kDraws; ++step) shares[sample(sampler, step).token] += 1.0 / kDraws;
    EXPECT_THAT(shares, Pointwise(DoubleNear(0.015), expected));
  }

  /// The tokens that the cutoffs leave of these probabilities.
  static std::vector<TokenId> kept(Shaper& shaper, std::vector<float> odds) {
    for (float& value : odds) value = std::log(value);
    EXPECT_TRUE(shaper.cuts());
    shaper.cut(odds);
    std::vector<TokenId> tokens;
    for (TokenId token = 0; token < std::ssize(odds); ++token) {
      if (std::isfinite(odds[token])) tokens.push_back(token);
    }
    return tokens;
  }

  /// The entropy is 1.3331 nats, so exp(-entropy) is 0.2637.
  static std::vector<TokenId> kept(const Sampling& settings) {
    Shaper shaper(settings, {});
    return kept(shaper, {0.5F, 0.2F, 0.15F, 0.1F, 0.05F});
  }

  /// The last token is masked.
  std::vector<float> logits = {std::log(0.2F), std::log(0.4F), std::log(0.1F), std::log(0.3F),
                               -kInfinity};

  kernels::TokenSet allowed = {0b01111};
  kernels::Recipe mask;
  HostRow row;
};

auto is_logprob(TokenId token, float probability) {
  return FieldsAre(token, FloatNear(std::log(probability), 1e-5F));
}

TEST_F(HostSampling, EverySettingReachesTheKernel) {
  expect_frequencies({}, {0.2, 0.4, 0.1, 0.3, 0});
  expect_frequencies({.temperature = 0.5F}, {4 / 30.0, 16 / 30.0, 1 / 30.0, 9 / 30.0, 0});
  expect_frequencies({.top_k = 2}, {0, 4 / 7.0, 0, 3 / 7.0, 0});
  expect_frequencies({.top_p = 0.75F}, {2 / 9.0, 4 / 9.0, 0, 3 / 9.0, 0});
  expect_frequencies({.min_p = 0.6F}, {0, 4 / 7.0, 0, 3 / 7.0, 0});
}

TEST_F(HostSampling, TheSmallestSettingsAreGreedy) {
  for (const Sampling& settings :
       {Sampling{.temperature = 0}, Sampling{.temperature = 1e-44F}, Sampling{.top_k = 1},
        Sampling{.top_p = 0}, Sampling{.min_p = 1}}) {
    expect_frequencies(settings, {0, 1, 0, 0, 0});
  }
}

TEST_F(HostSampling, ABiasMultipliesTheOdds) {
  expect_frequencies({.logit_bias = {{2, std::log(11.0F)}}}, {0.1, 0.2, 0.55, 0.15, 0});
}

TEST_F(HostSampling, WithoutAnyUsableLogitABiasStillCounts) {
  logits.assign(5, std::nanf(""));
  expect_frequencies({.logit_bias = {{2, std::log(5.0F)}, {4, 100.0F}}},
                     {0.125, 0.125, 0.625, 0.125, 0});
}

TEST_F(HostSampling, PenaltiesFollowTheirFormulas) {
  Shaper shaper({.repetition_penalty = 2, .frequency_penalty = 0.25F, .presence_penalty = 1},
                std::vector{0, 1, 4});
  for (const TokenId token : {1, 2, 2, 2}) shaper.note(token);
  logits = {4, -3, 6, 5, -kInfinity};
  shaper.adjust(logits);
  EXPECT_THAT(logits, ElementsAre(4 / 2.0, -3 * 2 - 0.25 - 1, 6 / 2.0 - 0.75 - 1, 5, -kInfinity));
}

TEST_F(HostSampling, TheFusedKernelAgreesOnBiasesPenaltiesAndLogprobs) {
  Sampler sampler({.logit_bias = {{2, 1.0F}, {4, 50.0F}},
                   .top_p = 0.9F,
                   .seed = 3,
                   .repetition_penalty = 1.2F,
                   .frequency_penalty = 0.1F,
                   .presence_penalty = 0.3F},
                  5, std::vector{1, 4});
  for (std::size_t step = 0; step < 200; ++step) {
    ASSERT_FALSE(sampler.needs_host());
    const Pick plain = sample(sampler, step);
    const Pick fused = sample_fused(sampler, step);
    ASSERT_EQ(fused.token, plain.token);
    EXPECT_EQ(fused.logprobs->chosen.value, plain.logprobs->chosen.value);
    EXPECT_THAT(fused.logprobs->top, ElementsAre(is_logprob(1, 0.4F), is_logprob(3, 0.3F),
                                                 is_logprob(0, 0.2F), is_logprob(2, 0.1F)));
    sampler.note(plain.token);
    if (step % 3 == 0) sampler.forget(std::array{plain.token});
  }
}

TEST_F(HostSampling, WhatTheKernelHasNoRoomForStaysOnTheHost) {
  EXPECT_FALSE(Sampler({}, kernels::kMostTopLogprobs).needs_host());
  EXPECT_TRUE(Sampler({}, kernels::kMostTopLogprobs + 1).needs_host());
  std::vector<TokenId> prompt(kernels::kMostAdjustments);
  std::iota(prompt.begin(), prompt.end(), 1);
  Sampler sampler({.repetition_penalty = 1.1F}, std::nullopt, prompt);
  EXPECT_TRUE(sampler.plan(mask, 0).draw);
  sampler.note(0);
  EXPECT_FALSE(sampler.plan(mask, 1).draw);
}

TEST_F(HostSampling, TopADropsBelowAShareOfTheBestSquared) {
  EXPECT_THAT(kept({.top_a = 0.5F}), ElementsAre(0, 1, 2));  // 0.125
  EXPECT_THAT(kept({.top_a = 0.7F}), ElementsAre(0, 1));     // 0.175
  EXPECT_THAT(kept({.top_a = 99}), ElementsAre(0));
}

TEST_F(HostSampling, TailFreeCutsByCumulativeSecondDifferences) {
  // They are 0.1, 0.02 and 0.07, so their shares add up to 0.526, 0.632 and 1.
  const auto tail_free = [](float share) {
    Shaper shaper({.tfs = share}, {});
    return kept(shaper, {0.44F, 0.26F, 0.18F, 0.08F, 0.05F});
  };
  EXPECT_THAT(tail_free(0.5F), ElementsAre(0));
  EXPECT_THAT(tail_free(0.6F), ElementsAre(0, 1));
  EXPECT_THAT(tail_free(0.99F), ElementsAre(0, 1, 2));
}

TEST_F(HostSampling, EpsilonAndEtaDropBelowTheirThresholds) {
  EXPECT_THAT(kept({.epsilon_cutoff = 0.12F}), ElementsAre(0, 1, 2));
  EXPECT_THAT(kept({.epsilon_cutoff = 0.9F}), ElementsAre(0));
  EXPECT_THAT(kept({.eta_cutoff = 0.04F}), ElementsAre(0, 1, 2, 3, 4));  // min(0.04, 0.0527)
  EXPECT_THAT(kept({.eta_cutoff = 0.12F}), ElementsAre(0, 1, 2, 3));     // min(0.12, 0.0913)
  EXPECT_THAT(kept({.eta_cutoff = 0.36F}), ElementsAre(0, 1));           // min(0.36, 0.1582)
}

TEST_F(HostSampling, TypicalKeepsThoseNearestTheEntropy) {
  // The distances are 0.640, 0.276, 0.564, 0.970 and 1.663, so the order is 1, 2, 0, 3, 4.
  EXPECT_THAT(kept({.typical_p = 0.1F}), ElementsAre(1));
  EXPECT_THAT(kept({.typical_p = 0.5F}), ElementsAre(1, 2));
  EXPECT_THAT(kept({.typical_p = 0.9F}), ElementsAre(0, 1, 2));
}

TEST_F(HostSampling, EachCutoffSeesWhatTheLastOneLeft) {
  // Of the best three, the third has 0.15 / 0.85 = 0.176.
  EXPECT_THAT(kept({.top_k = 3, .epsilon_cutoff = 0.17F}), ElementsAre(0, 1, 2));
  EXPECT_THAT(kept({.top_p = 0.8F, .epsilon_cutoff = 0.17F}), ElementsAre(0, 1, 2));
  EXPECT_THAT(kept({.min_p = 0.25F, .epsilon_cutoff = 0.17F}), ElementsAre(0, 1, 2));
  // At half the temperature, the second has 0.04 / 0.325 = 0.123.
  EXPECT_THAT(kept({.temperature = 0.5F, .epsilon_cutoff = 0.12F}), ElementsAre(0, 1));
  expect_frequencies({.epsilon_cutoff = 0.25F}, {0, 4 / 7.0, 0, 3 / 7.0, 0});
}

TEST_F(HostSampling, MirostatMovesItsLimitByTheSurprise) {
  // The surprises are 1, 2.32, 2.74, 3.32 and 4.32 bits, and the limit starts at 3.
  const std::vector odds{0.5F, 0.2F, 0.15F, 0.1F, 0.05F};
  Shaper shaper({.top_k = 1, .mirostat = Mirostat{.tau = 1.5F, .eta = 0.5F}}, {});
  EXPECT_THAT(kept(shaper, odds), ElementsAre(0, 1, 2));
  shaper.note(2);  // 3 - 0.5 * (log2(0.85 / 0.15) - 1.5) = 2.499
  EXPECT_THAT(kept(shaper, odds), ElementsAre(0, 1));
  shaper.note(0);  // 2.499 - 0.5 * (log2(0.7 / 0.5) - 1.5) = 3.006
  EXPECT_THAT(kept(shaper, odds), ElementsAre(0, 1, 2));
  shaper.note(0);  // 3.006 - 0.5 * (log2(0.85 / 0.5) - 1.5) = 3.373
  EXPECT_THAT(kept(shaper, odds), ElementsAre(0, 1, 2, 3));
}

TEST_F(HostSampling, NoExtremeSettingLiftsTheMaskOrSpoilsALogprob) {
  constexpr float kHuge = std::numeric_limits<float>::max();
  constexpr float kTiny = std::numeric_limits<float>::min();
  const std::vector<Sampling> extremes = {
      {.repetition_penalty = kHuge, .frequency_penalty = kHuge, .presence_penalty = kHuge},
      {.logit_bias = {{4, kHuge}}, .repetition_penalty = kTiny, .frequency_penalty = -kHuge},
      {.temperature = kTiny, .top_a = kHuge, .tfs = 0, .eta_cutoff = 1, .typical_p = 0},
      {.temperature = kHuge, .tfs = 0.5F, .epsilon_cutoff = 1},
      {.mirostat = Mirostat{0, kHuge}},
      {.mirostat = Mirostat{kHuge, kHuge}}};
  for (const float odd : {1.0F, kHuge, -kHuge, kInfinity, std::nanf("")}) {
    logits = {odd, odd, -odd, 0, -kInfinity};
    for (const Sampling& settings : extremes) {
      Sampler sampler(settings, 5, std::vector{0, 4});
      for (std::size_t step = 0; step < 8; ++step) {
        const Pick pick = sampler.sample(logits, mask, step, row);
        sampler.note(pick.token);
        ASSERT_LT(pick.token, 4);
        ASSERT_TRUE(std::isfinite(pick.logprobs->chosen.value));
      }
    }
  }
}

TEST_F(HostSampling, LogprobsComeBeforeEverySetting) {
  const Sampler sampler({.logit_bias = {{2, 50.0F}}, .temperature = 0.1F}, 3);
  const StepLogprobs logprobs = sample(sampler).logprobs.value();
  EXPECT_THAT(logprobs.chosen, is_logprob(2, 0.1F));
  EXPECT_THAT(logprobs.top,
              ElementsAre(is_logprob(1, 0.4F), is_logprob(3, 0.3F), is_logprob(0, 0.2F)));
}

TEST_F(HostSampling, InfiniteLogitsShareAllTheProbability) {
  logits = {1, kInfinity, std::nanf(""), kInfinity, -kInfinity};
  EXPECT_THAT(sample(Sampler({}, 9)).logprobs.value().top,
              ElementsAre(is_logprob(1, 0.5F), is_logprob(3, 0.5F), FieldsAre(0, Logprob::kFloor)));
}

}  // namespace
}  // namespace maskwright::generation
