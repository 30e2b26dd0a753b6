// Holds the validator to the official suite: it is never wrong, and it judges every required test.
#include "tests/engine/conformance/suite.h"

#include <gtest/gtest.h>

#include "engine/conformance/validator.h"

namespace maskwright::conformance {
namespace {

class OfficialSuite : public testing::TestWithParam<const char*> {};

TEST_P(OfficialSuite, AgreesWithTheValidator) {
  if (suite_folder() == nullptr) GTEST_SKIP() << "MASKWRIGHT_SUITE is not set";
  int required = 0;
  int optional = 0;
  int unjudged = 0;
  for (const Case& group : suite_cases(GetParam())) {
    ASSERT_EQ(group.error, "") << group.file;
    if (group.file.ends_with("optional/content.json")) continue;  // Annotations, to us.
    Validator validator(group.source, group.options);
    for (const Instance& instance : group.instances) {
      const Judgement judgement = validator.judge(instance.text);
      ++(is_optional(group) ? optional : required);
      if (judgement.verdict == Verdict::kCannotJudge && is_optional(group)) {
        ++unjudged;
        continue;
      }
      EXPECT_EQ(to_string(judgement.verdict), instance.is_valid ? "valid" : "invalid")
          << group.file << ": " << group.name << ": " << instance.text << ": " << judgement.reason;
    }
  }
  std::cout << required << " required tests, and " << optional << " optional ones of which "
            << unjudged << " cannot be judged\n";
  EXPECT_GT(required, 500);
  EXPECT_LT(unjudged, optional / 5);
}

INSTANTIATE_TEST_SUITE_P(Drafts, OfficialSuite,
                         testing::Values("draft4", "draft7", "draft2020-12"));

}  // namespace
}  // namespace maskwright::conformance
