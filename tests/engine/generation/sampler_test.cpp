#include "engine/generation/sampler.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>

namespace maskwright::generation {
namespace {

using ::testing::DoubleNear;
using ::testing::Pointwise;

/// How often each token is drawn, from a model that gives them these probabilities.
std::vector<double> frequencies(const std::vector<double>& probabilities, Sampling settings,
                                int draws = 20'000) {
  settings.seed = 7;
  Sampler sampler(settings);
  std::vector<double> shares(probabilities.size());
  for (int draw = 0; draw < draws; ++draw) {
    std::vector<Candidate> candidates;
    candidates.reserve(probabilities.size());
    for (const double probability : probabilities) {
      candidates.push_back(
          {static_cast<TokenId>(candidates.size()), static_cast<float>(std::log(probability))});
    }
    shares[sampler.sample(candidates)] += 1.0 / draws;
  }
  return shares;
}

void expect_frequencies(const Sampling& settings, const std::vector<double>& expected) {
  EXPECT_THAT(frequencies({0.2, 0.4, 0.1, 0.3}, settings), Pointwise(DoubleNear(0.015), expected));
}

TEST(Sampler, FollowsTheModelByDefault) { expect_frequencies({}, {0.2, 0.4, 0.1, 0.3}); }

TEST(Sampler, HalfTheTemperatureSquaresTheOdds) {
  expect_frequencies({.temperature = 0.5F}, {4 / 30.0, 16 / 30.0, 1 / 30.0, 9 / 30.0});
}

TEST(Sampler, TheSmallestSettingsAreGreedy) {
  expect_frequencies({.temperature = 0}, {0, 1, 0, 0});
  expect_frequencies({.temperature = 1e-44F}, {0, 1, 0, 0});
  expect_frequencies({.top_k = 1}, {0, 1, 0, 0});
  expect_frequencies({.top_p = 0}, {0, 1, 0, 0});
}

TEST(Sampler, TopKKeepsTheLikeliest) {
  expect_frequencies({.top_k = 2}, {0, 4 / 7.0, 0, 3 / 7.0});
  expect_frequencies({.top_k = 99}, {0.2, 0.4, 0.1, 0.3});
}

TEST(Sampler, TopPKeepsTheTokenThatCrossesIt) {
  expect_frequencies({.top_p = 0.75F}, {2 / 9.0, 4 / 9.0, 0, 3 / 9.0});
}

TEST(Sampler, TopPComesAfterTemperatureAndTopK) {
  expect_frequencies({.top_k = 3, .top_p = 0.75F}, {0, 4 / 7.0, 0, 3 / 7.0});
  expect_frequencies({.temperature = 0.5F, .top_p = 0.75F}, {0, 16 / 25.0, 0, 9 / 25.0});
}

TEST(Sampler, ABiasMultipliesTheOdds) {
  expect_frequencies({.logit_bias = {{2, std::log(11.0F)}}}, {0.1, 0.2, 0.55, 0.15});
}

TEST(Sampler, KeepsTheSameTokensAsAFullSort) {
  std::mt19937 random(3);
  for (int round = 0; round < 40; ++round) {
    std::vector<double> weights(24);
    std::iota(weights.begin(), weights.end(), 20.0);
    std::ranges::shuffle(weights, random);
    const Sampling settings{.top_k = 1 + random() % weights.size(),
                            .top_p = static_cast<float>(random() % 9973) / 9973.0F};

    std::vector<double> sorted = weights;
    std::ranges::sort(sorted, std::greater());
    sorted.resize(settings.top_k);
    std::vector<double> sums(sorted.size());
    std::partial_sum(sorted.begin(), sorted.end(), sums.begin());
    const double least_kept =
        sorted[std::ranges::lower_bound(sums, settings.top_p * sums.back()) - sums.begin()];

    const std::vector<double> shares = frequencies(weights, settings, 1000);
    for (std::size_t token = 0; token < weights.size(); ++token) {
      EXPECT_EQ(shares[token] > 0, weights[token] >= least_kept) << round;
    }
  }
}

}  // namespace
}  // namespace maskwright::generation
