// Runs the fuzzer's targets without it. The seeds include each input that once found a fault.
#include <gtest/gtest.h>

#include <filesystem>
#include <fstream>
#include <iterator>

#include "grammar/json/document.h"
#include "tests/fuzz/json_mutation.h"
#include "tests/fuzz/targets.h"

namespace maskwright::fuzz {
namespace {

TEST(Fuzz, EachTargetTakesItsSeedsWholeAndCutShort) {
  for (const Target& target : kTargets) {
    const auto folder = std::filesystem::path("tests/fuzz/seeds") / target.seeds;
    ASSERT_FALSE(std::filesystem::is_empty(folder));
    for (const auto& file : std::filesystem::directory_iterator(folder)) {
      std::ifstream stream(file.path(), std::ios::binary);
      const std::string seed(std::istreambuf_iterator<char>(stream), {});
      EXPECT_NO_THROW(target.run(seed)) << target.name << " on " << file.path();
      EXPECT_NO_THROW(target.run(seed.substr(0, seed.size() / 2))) << file.path();
    }
  }
}

TEST(Fuzz, MutatedJsonIsStillJson) {
  constexpr std::string_view kSeed = R"({"a":[1,{"b":null}],"c":"d"})";
  std::size_t changed = 0;
  for (test::Random& random : test::random_cases(100)) {
    const std::string text = mutate_json(kSeed, random).value();
    EXPECT_NO_THROW(grammar::JsonDocument{text}) << text;
    changed += text != kSeed ? 1 : 0;
  }
  EXPECT_GT(changed, 80);
}

}  // namespace
}  // namespace maskwright::fuzz
