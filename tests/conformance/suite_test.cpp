// Holds the validator to the official suite: it is never wrong, and it judges every required test.
// MASKWRIGHT_SUITE names the suite's folder.
#include <gtest/gtest.h>

#include <cstdlib>

#include "conformance/corpus.h"
#include "conformance/validator/validator.h"

namespace maskwright::conformance {
namespace {

bool is_optional(const Case& group) { return group.file.find("/optional/") != std::string::npos; }

class OfficialSuite : public testing::TestWithParam<const char*> {};

TEST_P(OfficialSuite, AgreesWithTheValidator) {
  const char* suite = std::getenv("MASKWRIGHT_SUITE");
  if (suite == nullptr) GTEST_SKIP() << "MASKWRIGHT_SUITE is not set";
  const std::vector folder{std::filesystem::path(suite) / "tests" / GetParam()};
  int required = 0;
  int optional = 0;
  int unjudged = 0;
  for (const Case& group : read_cases(folder, {})) {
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
