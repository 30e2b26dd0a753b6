// Models that try hard to break their constraint.
#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <nlohmann/json.hpp>

#include "tests/engine/generation/rig.h"

namespace maskwright::testing {
namespace {

using nlohmann::json;
using ::testing::AnyOf;
using ::testing::HasSubstr;

constexpr std::string_view kFlag = R"({"type": "object", "properties": {"a": {"type": "boolean"}},
                                       "required": ["a"], "additionalProperties": false})";
constexpr std::string_view kNumbers = R"({"type": "array", "items": {"const": 1}, "minItems": 1})";
constexpr std::string_view kString = R"({"type": "string"})";
constexpr float kInfiniteLogit = std::numeric_limits<float>::infinity();

Script lists_ones_for_ever() { return prefers({"1,", "[", "1", "]"}); }

TEST(Runs, AModelThatPrefersWhitespaceForEverGetsSomeAndStillFinishes) {
  Rig rig(prefers({"  ", " ", "\n", "true"}));
  GenerationRequest request = rig.schema(kFlag, 2000);
  request.on_limit = OnLimit::kTruncate;  // So that the budget cannot be what ends it.
  const Output output = rig.run(request);
  EXPECT_EQ(output.finish->reason, FinishReason::kEndToken);
  EXPECT_THAT(output.text, HasSubstr(" "));
  EXPECT_EQ(json::parse(output.text), json({{"a", true}}));
}

TEST(Runs, AModelThatPrefersZerosForEverStillFinishesAFiniteNumber) {
  for (const std::string_view type : {R"({"type": "integer"})", R"({"type": "number"})"}) {
    Rig rig([](const Context& context, std::span<float> logits) {
      (context.output.empty() ? prefers({"1"}) : prefers({".", "00", "0", kEnd}))(context, logits);
    });
    GenerationRequest request = rig.schema(type, 2000);
    request.on_limit = OnLimit::kTruncate;
    const Output output = rig.run(request);
    EXPECT_EQ(output.finish->reason, FinishReason::kEndToken) << type;
    EXPECT_TRUE(std::isfinite(json::parse(output.text).get<double>())) << output.text;
  }
}

TEST(Budget, AnEndlessArrayClosesWithinEveryMaxTokens) {
  Rig rig(lists_ones_for_ever());
  const std::size_t least = rig.compiler.json_schema(kNumbers).min_tokens();
  for (std::size_t max_tokens = least; max_tokens < 40; ++max_tokens) {
    const Output output = rig.run(rig.schema(kNumbers, max_tokens));
    EXPECT_TRUE(json::accept(output.text)) << output.text;
    EXPECT_LE(output.tokens, max_tokens);
    EXPECT_GE(output.tokens + 2, max_tokens) << "closed too early";
    EXPECT_EQ(output.finish->reason, FinishReason::kEndToken);
    EXPECT_TRUE(output.finish->budget_steered);
  }
}

TEST(Budget, AWordyStringClosesAtTheEndOfTheContext) {
  Rig rig(prefers({"hello", "\""}), {1, 8, 30, 30});
  const Output output = rig.run(rig.schema(kString));
  EXPECT_THAT(json::parse(output.text).get<std::string>(), HasSubstr("hellohello"));
  EXPECT_EQ(prompt_of("hi").size() + output.tokens, 30);
  EXPECT_TRUE(output.finish->budget_steered);
}

TEST(Budget, IsNotReportedWhenThereWasRoom) {
  Rig rig(says({"{\"", "a", "\":", "true", "}"}));
  const Output output = rig.run(rig.schema(kFlag));
  EXPECT_EQ(output.text, R"({"a":true})");
  EXPECT_EQ(output.tokens, 6);
  EXPECT_FALSE(output.finish->budget_steered);
}

TEST(Budget, TruncateCutsTheDocumentOffEvenBelowTheMinimum) {
  Rig rig(lists_ones_for_ever());
  GenerationRequest request = rig.schema(kNumbers, 2);
  request.on_limit = OnLimit::kTruncate;
  const Output output = rig.run(request);
  EXPECT_EQ(output.text, "[1,");
  EXPECT_EQ(output.finish->reason, FinishReason::kLength);
  EXPECT_FALSE(output.finish->budget_steered);
}

TEST(Budget, OneThatIsTooSmallIsRefusedWithTheMinimumAndTheCause) {
  Rig rig(babbles(), {1, 8, 6, 6});
  const std::string least = std::to_string(rig.compiler.json_schema(kFlag).min_tokens());
  const Error by_request = error_of([&] { rig.run(rig.schema(kFlag, 2)); });
  EXPECT_EQ(by_request.code(), ErrorCode::kBudget);
  EXPECT_THAT(by_request.what(), HasSubstr("at least " + least + " tokens, but max_tokens is 2"));
  EXPECT_THAT(error_of([&] { rig.run(rig.schema(kFlag)); }).what(), HasSubstr("context holds 6"));
}

TEST(Masks, ReachTheSamplerForEveryConstrainedRowOfAMixedBatch) {
  Rig rig(prefers({"hello", "x", "y", kEnd}));
  auto generations =
      rig.start_together({Rig::free(9), rig.regex("x{9}"), Rig::free(9), rig.regex("y{9}")});
  EXPECT_THAT(generations[0].result().text, HasSubstr("hellohello"));
  EXPECT_EQ(generations[1].result().text, "xxxxxxxxx");
  EXPECT_THAT(generations[2].result().text, HasSubstr("hellohello"));
  EXPECT_EQ(generations[3].result().text, "yyyyyyyyy");
}

TEST(Masks, AMaskThatIsLostOnTheWayFailsTheRequestRatherThanFreeingIt) {
  Rig rig(prefers({"hello"}));
  rig.model.ignores_editor = true;
  const Error error = error_of([&] { rig.run(rig.schema(kFlag)); });
  EXPECT_EQ(error.code(), ErrorCode::kInternal);
  EXPECT_THAT(error.what(), HasSubstr("mask did not reach"));
}

TEST(Masks, TopKOfOneTakesTheBestLegalToken) {
  Rig rig(prefers({"hello", "false", "true"}));
  GenerationRequest request = rig.schema(R"({"type": "boolean"})");
  request.sampling = {.temperature = 100, .top_k = 1, .top_p = 0.01F};
  EXPECT_EQ(rig.run(request).text, "false");
}

TEST(Masks, NoBiasLiftsOne) {
  Rig rig(prefers({"true"}));
  GenerationRequest request = rig.schema(R"({"type": "boolean"})");
  request.sampling.logit_bias = {{token("hello"), std::numeric_limits<float>::max()},
                                 {token(kEnd), 100.0F}};
  EXPECT_EQ(rig.run(request).text, "true");
}

TEST(Masks, AControlTokenIsNeverPartOfAString) {
  Rig rig(prefers({kAside, kEnd, kTurn, "\""}));
  const Output output = rig.run(rig.schema(kString));
  EXPECT_EQ(output.text, R"("")");
  EXPECT_EQ(output.tokens, 3);
}

TEST(Masks, AControlTokensSpellingIsDataWhenOrdinaryTokensWriteIt) {
  Rig rig(prefers({kEnd, kAside}));
  const Output output = rig.run(rig.schema(R"({"const": "<|end|><|aside|>"})"));
  EXPECT_EQ(json::parse(output.text), "<|end|><|aside|>");
}

TEST(Masks, PaddingIsNeverSampledEvenUnconstrained) {
  Rig rig([](const Context& context, std::span<float> logits) {
    prefers({"x"})(context, logits);
    std::ranges::fill(logits.subspan(first_padding()), 1000.0F);
  });
  GenerationRequest request = Rig::free(3);
  request.sampling = {.logit_bias = {{first_padding(), 100.0F}}};
  request.stop_token_ids = {first_padding()};
  EXPECT_EQ(rig.run(request).text, "xxx");
  request.constraint = rig.compiler.regex("x*");
  EXPECT_EQ(rig.run(request).text, "xx");
}

TEST(EndTokens, AllAreMaskedUntilTheConstraintMayEndAndThenAllWork) {
  for (const std::string_view end : {kEnd, kHalt, kAside, std::string_view("b")}) {
    Rig rig(prefers({"a"}));
    GenerationRequest request = rig.regex("[ab]{3,}");
    request.stop_token_ids = {token(kAside), token("b")};
    request.sampling.logit_bias = {{token(end), 100.0F}};
    const Output output = rig.run(request);
    EXPECT_EQ(output.text, "aaa") << end;
    EXPECT_EQ(output.finish->token, token(end));
    EXPECT_EQ(output.finish->reason,
              end == kEnd || end == kHalt ? FinishReason::kEndToken : FinishReason::kStopToken);
  }
}

TEST(EndTokens, AStopTokenThatTheConstraintNeedsIsText) {
  Rig rig(prefers({"]"}));
  GenerationRequest request = rig.regex(R"(\[\]!)");
  request.stop_token_ids = {token("]")};
  EXPECT_EQ(rig.run(request).text, "[]!");
}

TEST(StopStrings, NeverFireInsideADocument) {
  Rig rig(says({"{\"", "a", "\":", "true", "}"}));
  GenerationRequest request = rig.schema(kFlag);
  request.stop = {"}", "\"", "true"};
  const Output output = rig.run(request);
  EXPECT_EQ(output.text, R"({"a":true})");
  EXPECT_EQ(output.finish->reason, FinishReason::kEndToken);
}

TEST(StopStrings, FireWhereTheConstraintMayEndAlsoInsideAToken) {
  Rig rig(says({"ab", " ", "ab", "c d", "e"}));
  GenerationRequest request = rig.regex("[a-z ]{6,}");
  request.stop = {" "};
  const Output output = rig.run(request);
  EXPECT_EQ(output.text, "ab abc");
  EXPECT_EQ(output.finish->reason, FinishReason::kStopString);

  request = rig.regex("[a-z ]{7,}");
  request.stop = {" "};
  EXPECT_EQ(rig.run(request).text, "ab abc de");
}

TEST(Refusals, ASchemaThatNothingSatisfiesIsRefusedWhileOthersGoOn) {
  Rig rig(says({"hello", " world"}));
  rig.model.pause();
  Generation other = rig.generator.start(Rig::free(9));
  const Error error =
      error_of([&] { rig.schema(R"({"type": "integer", "minimum": 5, "maximum": 4})"); });
  rig.model.resume();
  EXPECT_EQ(error.code(), ErrorCode::kUnsatisfiable);
  EXPECT_EQ(other.result().text, "hello world");
}

TEST(Logprobs, LeaveOutMaskedTokensWhenFewerAreLegalThanAskedFor) {
  Rig rig([](const Context&, std::span<float> logits) {
    logits[token("hello")] = 50;
    logits[token("y")] = std::log(3.0F);
  });
  GenerationRequest request = rig.regex("[ny]");
  request.top_logprobs = 10;
  request.sampling.logit_bias = {{token("n"), 5.0F}};
  const Output output = rig.run(request);
  ASSERT_EQ(output.logprobs.size(), 1);
  const StepLogprobs& step = output.logprobs.front();
  EXPECT_EQ(step.chosen.token, token("n"));
  EXPECT_NEAR(step.chosen.value, std::log(0.25), 1e-6);
  ASSERT_EQ(step.top.size(), 2);
  EXPECT_EQ(step.top[0].token, token("y"));
  EXPECT_NEAR(step.top[0].value, std::log(0.75), 1e-6);
}

TEST(BrokenLogits, NanIsNeverSampledAndLogprobsStayFinite) {
  Rig rig([](const Context&, std::span<float> logits) {
    logits[token("a")] = std::nanf("");
    logits[token("b")] = kInfiniteLogit;
    logits[token("c")] = -kInfiniteLogit;
  });
  GenerationRequest request = rig.regex("[b-d]{20}|a");
  request.sampling = {.logit_bias = {{token("b"), 100.0F}}, .top_p = 0.9F};
  request.top_logprobs = 4;
  const Output output = rig.run(request);
  EXPECT_EQ(output.text, std::string(20, 'b'));
  ASSERT_EQ(output.logprobs.front().top.size(), 2);
  EXPECT_EQ(output.logprobs.front().chosen.value, 0.0F);
  EXPECT_EQ(output.logprobs.front().top[1].value, Logprob::kFloor);
}

TEST(BrokenLogits, ARowWithNoUsableLogitStillYieldsALegalToken) {
  for (const float broken : {std::nanf(""), -kInfiniteLogit}) {
    Rig rig([=](const Context&, std::span<float> logits) { std::ranges::fill(logits, broken); });
    GenerationRequest request = rig.schema(R"({"type": "boolean"})");
    request.sampling = {.seed = 1};
    EXPECT_THAT(rig.run(request).text, AnyOf("true", "false"));
  }
}

}  // namespace
}  // namespace maskwright::testing
