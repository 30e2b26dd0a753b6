// Cases shaped after faults that users have reported in other engines. They are model-labelled.
#include <array>
#include <filesystem>

#include "conformance/corpus.h"
#include "tests/engine/constraints/byte_compiler.h"

namespace maskwright::test {
namespace {

TEST(ReportedFaults, AreAbsent) {
  const std::array<std::filesystem::path, 1> file{"tests/engine/constraints/reported_faults.jsonl"};
  const std::vector<conformance::Case> cases = conformance::read_cases(file, {});
  ASSERT_EQ(cases.size(), 45);
  for (const conformance::Case& test : cases) {
    SCOPED_TRACE(test.name);
    ASSERT_FALSE(test.instances.empty()) << test.error;
    const auto replay = [&] {
      const Constraint constraint = test.notation == conformance::Notation::kRegex
                                        ? byte_compiler().regex(test.source)
                                        : byte_compiler().json_schema(test.source, test.options);
      for (const conformance::Instance& instance : test.instances)
        EXPECT_EQ(accepts(constraint, instance.text), instance.is_valid) << instance.text;
    };
    EXPECT_EQ(refusal(replay), "none");
  }
}

}  // namespace
}  // namespace maskwright::test
