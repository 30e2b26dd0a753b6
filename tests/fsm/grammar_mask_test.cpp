// For grammars, fast masks equal the reference mask, are never empty, and close within the budget,
// on vocabularies whose tokens span many terminals.
#include "grammar/notations/grammar_rules.h"
#include "maskwright/error.h"
#include "tests/fsm/probe.h"
#include "tests/fsm/vocabularies.h"
#include "tests/grammar/random_grammar.h"

namespace maskwright::test {
namespace {

/// `tokens`, and `count` more that are cut from random texts, also inside characters.
Tables with_pieces(Tokens tokens, Random& random, int count) {
  for (; count > 0; --count) {
    std::string text;
    const std::string favourite = random.pick({"a", "b", " ", "ab"});
    for (int length = random.between(2, 5); length > 0; --length)
      text += random.one_in(2) ? favourite : random.pick({"a", "b", "é", " "});
    tokens.push_back(text.substr(random.one_in(8) ? 1 : 0, text.size() - random.below(2)));
  }
  return std::make_shared<const fsm::TokenTables>(std::move(tokens), std::vector{kEndToken});
}

Subject subject_of(const Tables& tables, std::string_view source) {
  return {tables, [&](const grammar::TokenNames& tokens) {
            return grammar::rules_from_grammar(source, Notation::kAuto, tokens);
          }};
}

void walk_grammars(const std::vector<Tables>& vocabularies, std::string (*draw)(Random&),
                   std::size_t count) {
  std::vector<Random> cases = random_cases(count);
  std::size_t compiled = 0;
  for (Random& random : cases) {
    const std::string source = draw(random);
    const std::size_t vocabulary = random.below(vocabularies.size());
    SCOPED_TRACE(testing::Message()
                 << "seed " << random.seed() << ", vocabulary " << vocabulary << ":\n"
                 << source);
    std::optional<Subject> subject;
    try {
      subject = subject_of(vocabularies[vocabulary], source);
    } catch (const ConstraintError& error) {
      EXPECT_NE(error.code(), ErrorCode::kInvalid) << error.what();
      continue;
    }
    ++compiled;
    constexpr int kSteps = 8;
    ASSERT_TRUE(Probe(*subject, std::nullopt).walk(random, kSteps));
    for (const std::size_t spare : {0, 2, 7})
      ASSERT_TRUE(Probe(*subject, subject->min_tokens() + spare).walk(random, kSteps));
  }
  EXPECT_GT(compiled, cases.size() / 2);
}

std::vector<Tables> small_vocabularies() {
  Random random(1);
  return {with_pieces(tiny_tokens("abé c"), random, 15),
          with_pieces(tiny_tokens("abé c"), random, 80),
          with_pieces(tiny_tokens("ab c"), random, 30)};
}

TEST(GrammarMasks, EqualTheReferenceForGbnf) {
  walk_grammars(small_vocabularies(), random_gbnf, 200);
}

TEST(GrammarMasks, EqualTheReferenceForLark) {
  walk_grammars(small_vocabularies(), random_lark, 200);
}

TEST(GrammarMasks, EqualTheReferenceWhereTokensSpanHoles) {
  Random random(2);
  walk_grammars({with_pieces(fragment_tokens(random, 40), random, 30),
                 with_pieces(fragment_tokens(random, 120), random, 30)},
                random_lark_with_holes, 80);
}

TEST(GrammarMasks, EqualTheReferenceOnAVocabularyOfWords) {
  Random random(3);
  const Tables tables = with_pieces(wordy_tokens(random, 900), random, 100);
  for (const char* source : {
           R"g(root ::= ([a-zA-Z]+ | "(" root ")" | "\"" [^"]{0,12} "\"") (" "? [,.] " "? root)?)g",
           R"g(root ::= ([^()\n] | "(" root ")")* "\n"?)g",
           "start: (WORD | /[0-9]+/ | \"in\" start \".\")+\nWORD: /\\w+/\n%ignore /\\s+/",
           "start: /[а-я ]{2,9}/ start? | /[^a-z]/ \"e\"i\n%ignore /#[^\\n]*/",
       }) {
    SCOPED_TRACE(source);
    const Subject subject = subject_of(tables, source);
    constexpr int kSteps = 20;
    ASSERT_TRUE(Probe(subject, std::nullopt).walk(random, kSteps));
    for (const std::size_t spare : {1, 6, 15})
      ASSERT_TRUE(Probe(subject, subject.min_tokens() + spare).walk(random, kSteps));
  }
}

TEST(GrammarMasks, EqualTheReferenceForEveryShortOutput) {
  const Tables tables = std::make_shared<const fsm::TokenTables>(
      tiny_tokens("a()+ 1", {"aa", "a+", "+(", "))", " a", "  ", "a) a", "(1)", "11",
                             std::string(20, ' ') + "a", std::string(18, ' ') + "("}),
      std::vector{kEndToken});
  for (const char* source : {
           R"g(root ::= root "+" root | "(" root ")" | "a"+)g",
           R"g(root ::= ("(" root ")" | [^()]){0,3})g",
           "start: NAME \"a\" NAME?\nNAME: /a[a1]*/\n%ignore / +/",
           "start: \"(\" value \"1\"? \")\"\nvalue: %json {\"type\": \"integer\"}\n%ignore \" \"",
           "start: item+\nitem[capture]: \"(\" item \")\" | \"a\" | %json {\"enum\": [1, 11]}",
           "start: (head \"1\")* /.*/\nhead[lazy]: /.*a\\+/",
           "start: %regex {\"substring_chars\": \"aa+(1) a\"}",
       }) {
    SCOPED_TRACE(source);
    const Subject subject = subject_of(tables, source);
    constexpr std::size_t kMostOutputs = 1500;
    EXPECT_TRUE(Probe(subject, std::nullopt).explore(kMostOutputs));
    for (const std::size_t spare : {0, 1, 3})
      EXPECT_TRUE(Probe(subject, subject.min_tokens() + spare).explore(kMostOutputs));
  }
}

}  // namespace
}  // namespace maskwright::test
