// What is done on the host. tests/kernels has the sampling itself.
#include "engine/generation/sampler.h"

#include <gmock/gmock.h>

#include <cmath>
#include <limits>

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
  HostSampling() { mask_.add({&allowed_}); }

  Pick sample(const Sampler& sampler, std::size_t step = 0) {
    return sampler.sample(logits, mask_, step, row_);
  }

  void expect_frequencies(Sampling settings, const std::vector<double>& expected) {
    constexpr int kDraws = 20'000;
    settings.seed = 7;
    const Sampler sampler(settings, std::nullopt);
    std::vector<double> shares(logits.size());
    for (int step = 0; step < kDraws; ++step) shares[sample(sampler, step).token] += 1.0 / kDraws;
    EXPECT_THAT(shares, Pointwise(DoubleNear(0.015), expected));
  }

  /// The last token is masked.
  std::vector<float> logits = {std::log(0.2F), std::log(0.4F), std::log(0.1F), std::log(0.3F),
                               -kInfinity};

 private:
  kernels::TokenSet allowed_ = {0b01111};
  kernels::Recipe mask_;
  HostRow row_;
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
