// Where a trace says that each token came from, and what the model preferred.
#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>

#include "tests/engine/generation/rig.h"

namespace maskwright::testing {
namespace {

using ::testing::ElementsAre;

/// Each token as "sampled a", followed by " over b" if the mask ruled out the model's favourite.
std::vector<std::string> traced(Rig& rig, GenerationRequest request) {
  constexpr std::array kSources = {"sampled ", "forced ", "steered "};
  request.trace = true;
  const Output output = rig.run(std::move(request));
  EXPECT_EQ(output.trace.size(), output.tokens);
  std::vector<std::string> lines;
  for (const auto& [source, preferred] : output.trace) {
    std::string line = kSources.at(static_cast<std::size_t>(source));
    line += spelling_of(output.token_ids.at(lines.size()));
    if (preferred) line.append(" over ").append(spelling_of(preferred->token));
    lines.push_back(line);
  }
  return lines;
}

TEST(Trace, TellsSampledTokensFromForcedOnes) {
  Rig rig(says({"a", "hello", "-", "-", "7"}));
  rig.model.has_tokenizer = true;
  EXPECT_THAT(traced(rig, rig.regex("[aq][57]--[0-9]")),
              ElementsAre("sampled a", "sampled 5 over hello", "forced -", "forced -", "sampled 7",
                          "forced <|end|>"));
}

TEST(Trace, GivesThePreferredTokensChanceFromBeforeTheMask) {
  Rig rig([](const Context& /*context*/, std::span<float> logits) {
    std::ranges::fill(logits, -100.0F);
    logits[token("x")] = std::log(3.0F);
    logits[token("y")] = 0;
    logits[first_padding()] = 100;
  });
  GenerationRequest request = rig.regex("[yz]");
  request.trace = true;
  const Logprob preferred = rig.run(request).trace.at(0).preferred.value();
  EXPECT_EQ(preferred.token, token("x"));
  EXPECT_NEAR(std::exp(preferred.value), 0.75, 1e-3);
}

TEST(Trace, BlamesTheBudgetOnlyWhereItMaskedTheBestLegalToken) {
  Rig rig(prefers({"!", "a", "b", "."}));
  GenerationRequest request = rig.regex("[ab]+[.;]", 4);
  request.soft_landing = false;
  EXPECT_THAT(traced(rig, request), ElementsAre("sampled a over !", "sampled a over !",
                                                "steered . over !", "forced <|end|>"));
}

TEST(Trace, AnEndThatOnlyTheBudgetForcesIsSteered) {
  Rig rig(prefers({"a"}));
  GenerationRequest request = rig.regex("[aq]+", 3);
  request.soft_landing = false;
  EXPECT_THAT(traced(rig, request), ElementsAre("sampled a", "sampled a", "steered <|end|>"));
}

TEST(Trace, HasOnlyTheTokensThatARevisionKeptAndWrote) {
  Rig rig(says({"[", "1", ",", "2", ",", "3", ",", "4", "]"}));
  rig.model.has_tokenizer = true;
  EXPECT_THAT(traced(rig, rig.schema(R"({"type": "array"})", 6)),
              ElementsAre("forced [", "sampled 1", "sampled ,", "sampled 2", "steered ]",
                          "forced <|end|>"));
}

TEST(Trace, ChangesNoTokenAndNoLogprob) {
  Rig rig(babbles());
  rig.model.has_tokenizer = true;
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    GenerationRequest request = rig.schema(
        R"({"type": "array", "minItems": 2, "items": {"enum": ["hello", "ab", 12, true]}})", 20);
    request.sampling = {.top_k = seed % 3 * 4, .seed = seed, .repetition_penalty = 1.2F};
    request.soft_landing = seed % 2 == 0;
    request.top_logprobs = 0;
    const Output plain = rig.run(request);
    EXPECT_TRUE(plain.trace.empty());
    request.trace = true;
    const Output with_trace = rig.run(request);
    ASSERT_EQ(with_trace.token_ids, plain.token_ids) << seed;
    EXPECT_EQ(with_trace.finish->steered, plain.finish->steered);
    for (std::size_t i = 0; i < plain.logprobs.size(); ++i) {
      EXPECT_NEAR(with_trace.logprobs.at(i).chosen.value, plain.logprobs[i].chosen.value, 1e-4);
    }
  }
}

}  // namespace
}  // namespace maskwright::testing
