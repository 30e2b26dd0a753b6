// Linked twice: with the library as it ships, and with its sanitized copy on an emulated device.
#include <gmock/gmock.h>

#include <cmath>
#include <limits>

#include "kernels/mask_pool.h"
#include "kernels/recipe_code.h"
#include "kernels/sampling.h"
#include "maskwright/apply_mask.h"
#include "tests/kernels/cases.h"

namespace maskwright::kernels {

void PrintTo(const Case& one, std::ostream* out) { *out << one.name; }

namespace {

using ::testing::HasSubstr;
using ::testing::ThrowsMessage;

class Cases : public ::testing::TestWithParam<Case> {};

INSTANTIATE_TEST_SUITE_P(All, Cases, ::testing::ValuesIn(cases().begin(), cases().end()),
                         ::testing::PrintToStringParamName());

TEST_P(Cases, OnTheBaseline) { GetParam().run(*cpu_processor(InstructionSet::kBaseline)); }

TEST_P(Cases, OnAvx2) {
  if (widest_instruction_set() < InstructionSet::kAvx2) GTEST_SKIP() << "no AVX2";
  GetParam().run(*cpu_processor(InstructionSet::kAvx2));
}

TEST_P(Cases, OnADeviceThroughGraphs) {
  std::string name;
  try {
    name = cuda_device_name(0);
  } catch (const DeviceError& error) {
    GTEST_SKIP() << error.what();
  }
  const auto processor = cuda_processor(0, /*through_graphs=*/true);
  if (name == "emulated") processor->draws = 50;
  GetParam().run(*processor);
}

TEST(ApplyMask, TokenIsBitOfWordAndPaddingIsMasked) {
  std::vector<float> expected(70, -std::numeric_limits<float>::infinity());
  for (const std::size_t token : {0, 2, 31, 33}) expected[token] = 1.5F;
  std::vector<float> logits(expected.size(), 1.5F);
  apply_mask(logits, std::vector<std::uint32_t>{0x80000005U, 0b10U});
  EXPECT_EQ(logits, expected);
}

TEST(Weights, AreTheExponentialRoundedToAnInteger) {
  const Odds odds{lowest_floor(), 0, 1};
  EXPECT_EQ(odds.weight({0, 0}), 1U << kWeightBits);
  for (int step = 0; step < 400'000; ++step) {
    const float exponent = static_cast<float>(step) / -9973;
    const double exact = std::exp2(kWeightBits + double{exponent});
    ASSERT_NEAR(odds.weight({exponent, 0}), exact, 0.5 + 3e-7 * exact) << exponent;
  }
}

// Holds without CUDA, without a driver, and on a GPU.
TEST(Device, OneThatIsMissingIsReported) {
  const auto reports_cuda = ThrowsMessage<DeviceError>(HasSubstr("CUDA"));
  EXPECT_THAT([] { cuda_device_name(9999); }, reports_cuda);
  EXPECT_THAT([] { BatchSampler::on_cuda(9999, 1, 1); }, reports_cuda);
  EXPECT_THAT([] { cuda_kernels(9999, nullptr)->apply({{}, {}, {1}}); }, reports_cuda);
}

class Terms : public ::testing::Test {
 protected:
  std::uint32_t expanded() const {
    std::array<std::uint32_t, 1> mask{~0U};
    recipe_.expand(mask);
    for (int token = 0; token < kWordBits; ++token) {
      EXPECT_EQ(recipe_.allows(token), (mask[0] >> token & 1U) != 0) << token;
    }
    return mask[0];
  }

  int passes_in_scratch() const {
    int count = 0;
    recipe_.for_each_pass([&](const Recipe::Pass& pass) { count += pass.needs_scratch ? 1 : 0; });
    return count;
  }

  static Recipe::Tokens only(std::size_t token) { return std::span(kTokens).subspan(token, 1); }

  static constexpr std::array<std::int32_t, 4> kTokens = {0, 1, 2, 3};
  TokenSet set_ = {0b1111};
  Recipe recipe_;
};

TEST_F(Terms, DenyAffectsOnlyItsOwnTerm) {
  recipe_.add({&set_});
  recipe_.deny(only(0));
  recipe_.begin_term();
  recipe_.deny(only(1));  // Neither joined to the last patch, nor is the base taken as a repeat.
  recipe_.add({&set_});
  EXPECT_EQ(expanded(), 0b1111);
  recipe_.deny(only(0));
  EXPECT_EQ(expanded(), 0b1110);
}

TEST_F(Terms, ForbidAffectsEarlierAndLaterTermsUntilCleared) {
  recipe_.add(1);
  recipe_.forbid(only(1));
  recipe_.forbid(only(2));
  recipe_.begin_term();
  recipe_.allow(kTokens);
  EXPECT_EQ(expanded(), 0b1001);
  recipe_.clear();
  recipe_.add(1);
  EXPECT_EQ(expanded(), 0b0010);
}

TEST_F(Terms, OnlyASecondTermThatDeniesNeedsScratch) {
  recipe_.add(0);
  recipe_.forbid(only(3));
  for (const int expected : {0, 1}) {
    recipe_.begin_term();
    recipe_.add({&set_});
    recipe_.deny(std::span(kTokens).first(2));
    EXPECT_EQ(passes_in_scratch(), expected);
    EXPECT_EQ(expanded(), 0b0101);
  }
}

class Pool : public ::testing::Test {
 protected:
  static constexpr std::size_t kWords = 1000;

  /// The words that a step of this one row uploads.
  std::size_t upload(const Recipe& recipe) {
    pool_.begin_step(1);
    pool_.add_row(recipe);
    const std::size_t words = pool_.unsent_words() + pool_.program().size();
    pool_.mark_sent();
    return words;
  }

  std::size_t upload(const TokenSet& set) {
    Recipe recipe;
    recipe.add({&set});
    return upload(recipe);
  }

  bool went_dense() const { return pool_.program()[1] == kDense; }

 private:
  std::vector<std::uint32_t> storage_ = std::vector<std::uint32_t>(kWords * 5 / 2);
  MaskPool pool_{storage_, kWords};
};

TEST_F(Pool, ASetIsKnownByItsContentsAndNotItsAddress) {
  TokenSet set(kWords, 5);
  EXPECT_GT(upload(set), kWords);
  EXPECT_LT(upload(set), 10);
  EXPECT_LT(upload(TokenSet(set)), 10);
  set.back() = 6;
  EXPECT_GT(upload(set), kWords);
}

TEST_F(Pool, AListIsSentOnce) {
  const std::vector<std::int32_t> list(500, 7);
  Recipe recipe;
  recipe.deny(list);
  EXPECT_GT(upload(recipe), list.size());
  EXPECT_LT(upload(recipe), 10);
}

TEST_F(Pool, EmptyTermsCostNothing) {
  Recipe plain;
  plain.add(7);
  Recipe padded;
  padded.begin_term();
  padded.add(7);
  padded.begin_term();
  padded.begin_term();
  EXPECT_EQ(upload(padded), upload(plain));
}

TEST_F(Pool, TermsThatDenyTravelAsReferences) {
  const TokenSet set(kWords, 5);
  const std::vector<std::int32_t> list(500, 7);
  Recipe recipe;
  for (int term = 0; term < 3; ++term) {
    recipe.begin_term();
    recipe.add({&set});
    recipe.deny(list);
  }
  recipe.forbid(list);
  upload(recipe);
  EXPECT_LT(upload(recipe), 50);
}

TEST_F(Pool, WhenFullItSendsABitmaskAndThenStartsAgain) {
  upload(TokenSet(kWords, 1));
  upload(TokenSet(kWords, 2));
  const TokenSet third(kWords, 3);
  upload(third);
  EXPECT_TRUE(went_dense());
  EXPECT_GT(upload(third), kWords);
  EXPECT_FALSE(went_dense());
  EXPECT_LT(upload(third), 10);
}

TEST_F(Pool, ARecipeLongerThanItsBitmaskTravelsAsOne) {
  Recipe recipe;
  for (std::int32_t token = 0; token < 5000; ++token) recipe.add(token);
  EXPECT_EQ(upload(recipe), 2 + kWords);
  EXPECT_TRUE(went_dense());
}

}  // namespace
}  // namespace maskwright::kernels
