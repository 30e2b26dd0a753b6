// Regexes against RE2 where it has the syntax, and against a backtracker where it has not.
#include "grammar/regex/regex.h"

#include <gtest/gtest.h>
#include <re2/re2.h>

#include <functional>

#include "maskwright/error.h"
#include "tests/grammar/random.h"

namespace maskwright::test {
namespace {

using grammar::Anchoring;
using grammar::TextSet;
using Texts = std::vector<std::string>;

TextSet compile(const std::string& pattern, Anchoring anchoring = Anchoring::kWhole) {
  grammar::WorkMeter work;
  return grammar::compile_regex(pattern, anchoring, work);
}

std::optional<ErrorCode> refusal_code(const std::string& pattern) {
  try {
    compile(pattern);
    return std::nullopt;
  } catch (const ConstraintError& error) {
    return error.code();
  }
}

Texts all_texts(const Texts& chars, int longest) {
  Texts texts{""};
  for (std::size_t done = 0; longest > 0; --longest) {
    for (const std::size_t end = texts.size(); done < end; ++done) {
      for (const std::string& c : chars) texts.push_back(texts[done] + c);
    }
  }
  return texts;
}

testing::AssertionResult agrees_with_re2(const std::string& pattern, const Texts& texts) {
  const RE2 reference(pattern);
  const TextSet whole = compile(pattern);
  const TextSet anywhere = compile(pattern, Anchoring::kAnywhere);
  for (const std::string& text : texts) {
    if (whole.contains(text) != RE2::FullMatch(text, reference) ||
        anywhere.contains(text) != RE2::PartialMatch(text, reference)) {
      return testing::AssertionFailure() << pattern << " on " << testing::PrintToString(text);
    }
  }
  return testing::AssertionSuccess();
}

std::string random_pattern(Random& random, int depth) {
  if (depth == 0) {
    return random.pick({"a", "b", "é", ".", "[ab]", "[^a]", "[a-é]", "\\w", "\\W", "\\d", "\\s",
                        "[^\\S1]", "\\n", "\\p{L}", "\\P{Ll}", "^", "$", "\\b", "(?:)"});
  }
  std::string pattern = random_pattern(random, random.between(0, depth - 1));
  if (random.one_in(3)) {
    return "(" + pattern + ")" + random.pick({"*", "+", "?", "*?", "{2}", "{0}", "{1,3}", "{2,}"});
  }
  if (random.one_in(3)) return "(?:" + pattern + "|" + random_pattern(random, depth - 1) + ")";
  return pattern + random_pattern(random, depth - 1);
}

/// A pattern, and its meaning: whether it matches from a place to one where `then` holds.
struct Backtracker {
  using Then = std::function<bool(std::size_t)>;

  std::string pattern;
  std::function<bool(const std::string& text, std::size_t at, const Then& then)> match;
};
using Then = Backtracker::Then;

Backtracker random_atom(Random& random) {
  const std::string atom = random.pick({"a", "a", "b", "b", "-", ".", "^", "$", "\\b", "\\B"});
  return {atom, [atom](const std::string& text, std::size_t at, const Then& then) {
            const auto is_word = [&](std::size_t i) { return i < text.size() && text[i] != '-'; };
            if (atom == "^") return at == 0 && then(at);
            if (atom == "$") return at == text.size() && then(at);
            if (atom[0] == '\\')
              return (is_word(at - 1) != is_word(at)) == (atom == "\\b") && then(at);
            return at < text.size() && (atom == "." || text[at] == atom[0]) && then(at + 1);
          }};
}

Backtracker lookaround(const std::string& kind, const Backtracker& inner) {
  return {"(?" + kind + inner.pattern + ")",
          [=](const std::string& text, std::size_t at, const Then& then) {
            bool holds = kind[0] != '<' && inner.match(text, at, [](std::size_t) { return true; });
            for (std::size_t from = 0; kind[0] == '<' && from <= at && !holds; ++from)
              holds = inner.match(text, from, [&](std::size_t end) { return end == at; });
            return holds == (kind.back() == '=') && then(at);
          }};
}

bool repeat(const Backtracker& inner, const std::string& text, std::size_t at, const Then& then) {
  return then(at) || inner.match(text, at, [&](std::size_t next) {
    return next > at && repeat(inner, text, next, then);
  });
}

Backtracker random_backtracker(Random& random, int depth) {
  if (depth == 0) return random_atom(random);
  const Backtracker a = random_backtracker(random, random.between(0, depth - 1));
  if (random.one_in(3)) return lookaround(random.pick({"=", "!", "<=", "<!"}), a);
  if (random.one_in(4)) {
    return {"(?:" + a.pattern + ")*", [=](const std::string& text, std::size_t at,
                                          const Then& then) { return repeat(a, text, at, then); }};
  }
  const Backtracker b = random_backtracker(random, depth - 1);
  if (random.one_in(4)) {
    return {"(?:" + a.pattern + "|" + b.pattern + ")",
            [=](const std::string& text, std::size_t at, const Then& then) {
              return a.match(text, at, then) || b.match(text, at, then);
            }};
  }
  return {a.pattern + b.pattern, [=](const std::string& text, std::size_t at, const Then& then) {
            return a.match(text, at, [&](std::size_t next) { return b.match(text, next, then); });
          }};
}

void expect_matches(const std::string& pattern, const Texts& good, const Texts& bad) {
  const TextSet set = compile(pattern);
  for (const std::string& text : good) EXPECT_TRUE(set.contains(text)) << pattern << " " << text;
  for (const std::string& text : bad) EXPECT_FALSE(set.contains(text)) << pattern << " " << text;
}

TEST(Regex, EverySmallOneAgreesWithRe2) {
  const Texts texts = all_texts({"a", "b"}, 4);
  std::vector<Texts> by_size{{}, {"a", "b", ".", "^", "$"}};
  for (std::size_t size = 2; size <= 5; ++size) {
    Texts patterns;
    for (const std::string& inner : by_size[size - 1]) {
      for (const char* quantifier : {"*", "?", "{2,}"})
        patterns.push_back("(" + inner + ")" + quantifier);
    }
    for (std::size_t left = 1; left + 1 < size; ++left) {
      for (const std::string& a : by_size[left]) {
        for (const std::string& b : by_size[size - 1 - left]) {
          patterns.push_back(a + b);
          patterns.push_back(std::string("(").append(a).append("|").append(b).append(")"));
        }
      }
    }
    for (const std::string& pattern : patterns) ASSERT_TRUE(agrees_with_re2(pattern, texts));
    by_size.push_back(std::move(patterns));
  }
}

TEST(Regex, RandomOnesAgreeWithRe2) {
  const Texts texts = all_texts({"a", "b", "1", "é", "\n"}, 3);
  for (Random& random : random_cases(150))
    ASSERT_TRUE(agrees_with_re2(random_pattern(random, 5), texts));
}

TEST(Regex, LongRepeatsAgreeWithRe2) {
  const Texts texts = all_texts({"a", "b"}, 11);
  for (const char* pattern : {"^a{8}$", "^ba{0,8}$", "^b.{8,}a$", "a{8,9}", "^[ab]{8,9}", "a{9}$",
                              "^(ab){4,8}$", "^a{8}b?$", "^(a{8}|b)$", "^(^a{0,8})b$"}) {
    EXPECT_TRUE(agrees_with_re2(pattern, texts));
  }
}

TEST(Regex, LookaroundsAgreeWithABacktracker) {
  const Texts texts = all_texts({"a", "b", "-"}, 4);
  std::vector<Random> cases = random_cases(1500);
  std::size_t refused = 0;
  for (Random& random : cases) {
    const Backtracker regex = random_backtracker(random, 5);
    if (refusal_code(regex.pattern) == ErrorCode::kUnsupported) {
      ++refused;
      continue;
    }
    const TextSet whole = compile(regex.pattern);
    const TextSet anywhere = compile(regex.pattern, Anchoring::kAnywhere);
    for (const std::string& text : texts) {
      bool is_found = false;
      for (std::size_t from = 0; from <= text.size() && !is_found; ++from)
        is_found = regex.match(text, from, [](std::size_t) { return true; });
      ASSERT_EQ(anywhere.contains(text), is_found) << regex.pattern << " within " << text;
      ASSERT_EQ(whole.contains(text),
                regex.match(text, 0, [&](std::size_t end) { return end == text.size(); }))
          << regex.pattern << " on " << text;
    }
  }
  EXPECT_LT(refused, cases.size() / 2);  // A lookbehind may not look ahead.
}

TEST(Regex, ClassesAreThoseOfEcma262) {
  expect_matches(".", {"a", "\t", "\u0085", "😀"}, {"\n", "\r", "\u2028", "\u2029", "", "ab"});
  expect_matches("\\s", {"\v", "\f", "\u00a0", "\ufeff", "\u3000"}, {"\u0085", "\u200b", "\x1c"});
  expect_matches("\\d", {"0", "9"}, {"٣", "a"});
  expect_matches("\\w", {"_", "Z"}, {"é", "-"});
  expect_matches("[^]", {"\n", "😀"}, {""});
  expect_matches("a[]?", {"a"}, {"a]", "a[]"});
  expect_matches("a$\\n?", {"a"}, {"a\n"});
  expect_matches("[\\w-.][a-][\\b]", {"--\b", ".a\b"}, {",a\b", "aab"});
}

TEST(Regex, ReadsEscapesAndStrayBraces) {
  expect_matches(R"(\x41\u00e9\u{1F600}\ud83d\ude00\cJ\t\/\-)", {"Aé😀😀\n\t/-"}, {""});
  expect_matches(R"([\ud83d\ude00-\ud83d\ude02])", {"😁"}, {"😃"});
  expect_matches("\\0", {std::string(1, '\0')}, {"0"});
  expect_matches("a{x}}{b]", {"a{x}}{b]"}, {"a}{b]"});
  expect_matches("(?<first>a)(?P<second>b)+?", {"abb"}, {"a"});
}

TEST(Regex, KnowsUnicodeProperties) {
  expect_matches("\\p{Letter}", {"a", "я", "日"}, {"1", "😀"});
  expect_matches("\\p{General_Category=Lu}\\p{gc=Nd}", {"É٣"}, {"é3"});
  expect_matches("\\p{Script=Greek}\\p{sc=Hani}", {"α日"}, {"a日"});
  expect_matches("\\p{scx=Hira}", {"ひ", "ー"}, {"カ"});
  expect_matches("\\p{Emoji_Presentation}\\p{White_Space}", {"😀\u0085"}, {"1 "});
  expect_matches("[^\\P{ASCII}\\p{P}]\\p{Any}", {"a\n"}, {"!a", "éa"});
  expect_matches("\\p{Assigned}", {"a"}, {"\u0378"});
}

TEST(Regex, ReadsWhatEcma262LacksAsPythonAndRustDo) {
  expect_matches("(?i)north|s(?-i:o)", {"NoRTH", "So"}, {"SO", "ſo"});
  expect_matches("(?s).(?-s:.)", {"\na"}, {"a\n"});
  expect_matches("(?m)a$\\n^b", {"a\nb"}, {"ab"});
  expect_matches("(?x) a + [ #] # note\n b(?#note)+", {"aa b", "a#bb"}, {"ab"});
  expect_matches(R"(\Aa\z|b\Z)", {"a", "b"}, {"Aaz", "b\n"});
  expect_matches(R"(\pL\PL\p{Han}\p{IsGreek})", {"é1雪α"}, {"11雪α", "é1aα"});
  expect_matches("[[:alpha:]_][^[:digit:][:space:]]", {"_a"}, {"a1", "a ", ":]"});
  expect_matches("[^]]+[]a]", {"b]", "ba"}, {"]]", "b]a]"});
  expect_matches("[a-z&&[^aeiou]][\\w--[a]]", {"bb"}, {"ab", "ba"});
  expect_matches("a{,2}b{,}c{1, 2}", {"c", "aabbbcc"}, {"aaac", "ccc"});
  expect_matches(R"(\a\101\012\x{e9}\U0001F600)", {"\aA\né😀"}, {""});
  expect_matches("a*+[ab]c{1,2}+c", {"aabccc"}, {"aaccc", "abcc"});
  expect_matches(R"(\b{start}a\b{end}-)", {"a-"}, {"{start}a{end}-"});
  expect_matches(R"((?u)\w\d.[^][])", {"é٣\ra"}, {"-1aa", "a1a]"});
  expect_matches(R"((?ai)é\w)", {"éA"}, {"Éa", "éé"});
}

TEST(Regex, KeepsTheMeaningOfWhatEcma262Allows) {
  expect_matches("[^][a]", {"]a"}, {"b"});
  expect_matches("[[:alpha:][x]", {":x"}, {"b"});
  expect_matches("[a&&[]", {"&", "["}, {"b"});
}

TEST(Regex, WarnsOnlyWherePythonAndRustDisagree) {
  const auto warnings = [](const char* pattern) {
    grammar::WorkMeter work;
    return grammar::compile_regex_narrowing(pattern, Anchoring::kWhole, work).warnings.size();
  };
  for (const char* pattern : {"[[:alpha:]]", "a{,3}b{,3}", "a{1, 2}", "a(?i)b", "[[a]]", "a++",
                              "(?x)[ ]", "[a--[b]]", "\\<"})
    EXPECT_EQ(warnings(pattern), 1) << pattern;
  for (const char* pattern : {"(?i)(?s)a", "[^]]", R"(\A\pL\z)", "a(?i:b)", "[[]", "{a}]"})
    EXPECT_EQ(warnings(pattern), 0) << pattern;
}

TEST(Regex, RefusesBadSyntax) {
  for (const char* pattern :
       {"(",     ")",      "(a|b",  "[a",        "[z-a]", "*",           "a**",   "a|+",
        "{2}",   "a{3,2}", "\\",    "\\x4",      "\\u12", "\\u{110000}", "\\u{}", "\\h",
        "\\400", "\\p",    "\\p{L", "\\p{Nope}", "\\p{}", "(?<a",        "\xFF"}) {
    EXPECT_EQ(refusal_code(pattern), ErrorCode::kInvalid) << pattern;
  }
  EXPECT_EQ(refusal_code("(?>a)"), ErrorCode::kUnsupported);
}

TEST(Regex, StopsAtLimits) {
  EXPECT_EQ(refusal_code(std::string(100'000, '(')), ErrorCode::kLimit);
  EXPECT_EQ(refusal_code("((ab){1000}){1000}"), ErrorCode::kLimit);
  EXPECT_EQ(refusal_code("(ab){99999999999999999999}"), ErrorCode::kLimit);
  EXPECT_EQ(refusal_code("[ab]*a[ab]{30}"), ErrorCode::kLimit);
  EXPECT_EQ(refusal_code("[a-z]{1,1000000}"), std::nullopt);
}

}  // namespace
}  // namespace maskwright::test
