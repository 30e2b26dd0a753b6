// A budget takes the outputs that ordinary tokens can write within it.
#include <gmock/gmock.h>

#include "tests/engine/constraints/byte_compiler.h"

namespace maskwright::test {
namespace {

/// Token b is byte b, and these follow.
Vocabulary with_words(const Texts& words) {
  Tokens tokens = byte_tokens();
  tokens.insert(tokens.end(), words.begin(), words.end());
  return {std::move(tokens), {kEndToken}};
}

TEST(Budgets, LeaveRoomForProseUnderAMinimumLength) {
  const Compiler compiler(with_words({" tide", " responsibilities"}));
  const auto tide = static_cast<TokenId>(byte_tokens().size());
  std::vector<TokenId> essay(62, tide);
  essay.front() = essay.back() = tokens_of("\"")[0];
  essay.push_back(kEndToken);
  for (const std::string keywords :
       {R"("minLength":300)", R"("minLength":300,"maxLength":400)",
        R"("minLength":300,"pattern":"^[a-z ]+$")", R"("pattern":"^[a-z ]{300,400}$")"}) {
    const Constraint constraint = compiler.json_schema(R"({"type":"string",)" + keywords + "}");
    EXPECT_EQ(constraint.matcher(essay.size() + 3).validate(essay), essay.size()) << keywords;
    EXPECT_LE(constraint.min_tokens(), 300 / 17 + 8) << keywords;
  }
}

TEST(Budgets, TakeARankingAtItsTrueLength) {
  const Compiler compiler(with_words({", ", ",\n", " ]"}));
  const Constraint ranking = compiler.json_schema(R"({"type":"array","uniqueItems":true,
      "items":{"type":"integer","minimum":1,"maximum":10},"minItems":10,"maxItems":10})");
  std::vector<TokenId> tokens = tokens_of("[10,3,1,2,9,8,4,5,7,6]");
  tokens.push_back(kEndToken);
  EXPECT_EQ(ranking.min_tokens(), tokens.size());
  EXPECT_EQ(ranking.matcher(tokens.size() + 1).validate(tokens), tokens.size());
}

TEST(Budgets, AreRefusedWithWhatTheGuaranteeNeeds) {
  EXPECT_THAT([] { byte_compiler().json_schema(R"({"const":"ab"})").matcher(4); },
              testing::ThrowsMessage<ConstraintError>(
                  testing::HasSubstr("the guarantee of a valid output needs at least 5 tokens")));
}

}  // namespace
}  // namespace maskwright::test
