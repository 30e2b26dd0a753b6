// What a sound engine never shows from the command line: crashes, hangs and invalid samples.
#include <gmock/gmock.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <set>

#include "conformance/display.h"
#include "conformance/judge.h"
#include "conformance/tokens.h"
#include "conformance/workers.h"

namespace maskwright::conformance {
namespace {

using Kind = TaskEnd::Kind;

TEST(Display, ADurationHasThreeDigitsUpToTheNextUnit) {
  EXPECT_EQ(duration_text(999.259), "999 µs");
  EXPECT_EQ(duration_text(999.6), "1 ms");
}

TEST(Workers, LoseOnlyTheTaskThatCrashes) {
  const std::string large(1U << 20U, 'x');  // More than a socket holds.
  std::map<std::size_t, TaskEnd> ends;
  run_in_workers(
      8, {.jobs = 2},
      [&](std::size_t i) {
        if (i == 1) std::raise(SIGTERM);
        if (i == 2) _exit(3);
        return large + std::to_string(i);
      },
      [&](std::size_t i, TaskEnd end) { EXPECT_TRUE(ends.emplace(i, std::move(end)).second); });
  ASSERT_EQ(ends.size(), 8);
  for (const auto& [i, end] : ends) {
    const bool crashes = i == 1 || i == 2;
    EXPECT_EQ(end.kind, crashes ? Kind::kCrashed : Kind::kDone) << i;
    EXPECT_TRUE(crashes || end.text == large + std::to_string(i)) << i;
  }
  EXPECT_EQ(ends.at(1).text, "Terminated");
  EXPECT_EQ(ends.at(2).text, "Exit status 3");
}

TEST(Workers, AreReplacedWhenTheyHang) {
  std::vector<Kind> kinds;
  run_in_workers(
      2, {.jobs = 1, .timeout = std::chrono::milliseconds(10)},
      [](std::size_t) { return std::to_string(pause()); },
      [&](std::size_t, const TaskEnd& end) { kinds.push_back(end.kind); });
  EXPECT_THAT(kinds, testing::ElementsAre(Kind::kTimedOut, Kind::kTimedOut));
}

TEST(Workers, AreAsManyAsTheJobs) {
  std::set<std::string> processes;
  run_in_workers(
      20, {.jobs = 3}, [](std::size_t) { return std::to_string(getpid()); },
      [&](std::size_t, const TaskEnd& end) { processes.insert(end.text); });
  EXPECT_EQ(processes.size(), 3);
}

TEST(SampleJudge, KeepsTheFirstInvalidSample) {
  Result result;
  SampleJudge judge({.source = R"({"maximum":1})"}, byte_vocabulary());
  for (const char* sample : {"0", "2", "3", "1"}) judge.judge(sample, result);
  EXPECT_EQ(result.outcome, Outcome::kInvalidSample);
  EXPECT_EQ(result.document, "2");
  EXPECT_EQ(result.reason, "the value at # fails #/maximum");
  EXPECT_EQ(result.samples, 4);
}

TEST(SampleJudge, HoldsTheWholeSampleToARegex) {
  const auto outcome = [](const char* sample) {
    Result result;
    SampleJudge({.notation = Notation::kRegex, .source = "a|b"}, byte_vocabulary())
        .judge(sample, result);
    return result.outcome;
  };
  EXPECT_EQ(outcome("b"), Outcome::kPass);
  for (const char* sample : {"ab", "a\n", "", "\xFF"}) {
    EXPECT_EQ(outcome(sample), Outcome::kInvalidSample) << sample;
  }
}

TEST(SampleJudge, HoldsASampleToAGrammar) {
  Result result;
  SampleJudge judge({.notation = Notation::kGrammar, .source = R"~(root ::= ("(" root ")")*)~"},
                    byte_vocabulary());
  for (const char* sample : {"", "(())()", "(()", ")"}) judge.judge(sample, result);
  EXPECT_EQ(result.outcome, Outcome::kInvalidSample);
  EXPECT_EQ(result.document, "(()");
}

TEST(SampleJudge, FindsAGrammarsTokensInTheVocabulary) {
  const Vocabulary vocabulary({"a", "b", "ab", "", ""}, {4}, {{3, "<go>"}});
  SampleJudge judge({.notation = Notation::kGrammar, .source = "start: <go> <[1-2]> <[^0,3]>"},
                    vocabulary);
  for (const char* text : {"<go>bb", "<go>abab"}) {
    EXPECT_EQ(judge.judge(text).verdict, Verdict::kValid) << text;
  }
  for (const char* text : {"abb", "<go>ab", "<go>ba", "<go>b<go>"}) {
    EXPECT_EQ(judge.judge(text).verdict, Verdict::kInvalid) << text;
  }
}

TEST(Display, LeavesOnlyWhatXmlAndTerminalsTakeAsText) {
  EXPECT_EQ(printable("é😀\n\x1B\xC2\x9B\xEF\xBF\xBF\xC3"),
            "é😀\n"
            R"(\x1B\xC2\x9B\xEF\xBF\xBF\xC3)");
  EXPECT_EQ(printable("ééé", 3), "éé… (2 more bytes)");
  EXPECT_EQ(one_line("a\nb"), R"(a\nb)");
  EXPECT_EQ(markup(R"(<a b="&">)"), "&lt;a b=&quot;&amp;&quot;&gt;");
}

}  // namespace
}  // namespace maskwright::conformance
