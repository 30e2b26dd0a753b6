// Answers whose start is in the prompt.
#include <gmock/gmock.h>

#include <string>

#include "tests/engine/generation/rig.h"

namespace maskwright::testing {
namespace {

using ::testing::HasSubstr;

GenerationRequest begun(GenerationRequest request, std::string_view prefill) {
  for (const unsigned char byte : prefill) request.prompt.push_back(byte);
  request.prefilled = prefill.size();
  return request;
}

/// The budget that the error for a smaller one names.
std::size_t least_budget(Rig& rig, GenerationRequest request) {
  request.max_tokens = 1;
  const std::string message = error_of([&] { rig.run(request); }).what();
  return std::stoul(message.substr(message.find("at least ") + 9));
}

TEST(Prefill, EveryStartOfADocumentIsCompletedWithinAnyBudgetThatIsTaken) {
  constexpr std::string_view kSchema = R"({"type": "object", "required": ["a", "b"], "properties":
      {"a": {"type": "array", "items": {"type": "string"}}, "b": {"type": "integer"}}})";
  const std::string document = R"({"a": ["one two", "é"], "b": 12})";
  Rig rig(babbles(), {4, 32, 2048, 8192, true});
  for (std::size_t size = 1; size < document.size(); ++size) {
    const std::string prefill = document.substr(0, size);
    GenerationRequest request = begun(rig.schema(kSchema), prefill);
    if (prefill.ends_with("\xC3")) {
      EXPECT_THAT(error_of([&] { rig.run(request); }).what(), HasSubstr("inside a character"));
      continue;
    }
    const std::size_t least = least_budget(rig, request);
    for (const std::size_t spare : {0, 1, 5, 30}) {
      request.max_tokens = least + spare;
      request.soft_landing = spare != 1;
      request.sampling = {.seed = size};
      const Output output = rig.run(request);
      ASSERT_FALSE(request.constraint->explain(prefill + output.text)) << prefill << output.text;
      ASSERT_LE(output.tokens, request.max_tokens);
      std::string spelled;
      for (const TokenId id : output.token_ids) spelled += rig.model.vocabulary().bytes(id);
      ASSERT_EQ(output.token_ids.size(), output.tokens);
      ASSERT_THAT(spelled, ::testing::EndsWith(output.text));
    }
  }
}

TEST(Prefill, AWholeDocumentLeavesOnlyTheEnd) {
  Rig rig(babbles());
  const Output output = rig.run(begun(rig.regex("abc", 1), "abc"));
  EXPECT_EQ(output.text, "");
  EXPECT_EQ(output.finish->reason, FinishReason::kEndToken);
}

TEST(Prefill, StopsAndLimitsCountOnlyTheOutput) {
  Rig rig(prefers({"b"}));
  GenerationRequest request = begun(rig.regex("b{3}b{2,}"), "bbb");
  request.stop = {"b"};
  EXPECT_EQ(rig.run(request).text, "bb");
  request.min_tokens = 4;
  EXPECT_EQ(rig.run(request).text, "bbbb");
  request = begun(rig.regex("b+", 2), "bbb");
  request.on_limit = OnLimit::kTruncate;
  EXPECT_EQ(rig.run(request).text, "bb");
}

TEST(Prefill, ThatTheConstraintRulesOutIsRefused) {
  Rig rig(babbles());
  const Error error = error_of([&] { rig.run(begun(rig.regex("ab+"), "ac")); });
  EXPECT_EQ(error.code(), ErrorCode::kInvalid);
  EXPECT_THAT(error.what(), HasSubstr("prefill"));
  GenerationRequest request = rig.regex("a");
  request.prefilled = request.prompt.size() + 1;
  EXPECT_EQ(error_of([&] { rig.run(request); }).code(), ErrorCode::kInvalid);
}

}  // namespace
}  // namespace maskwright::testing
