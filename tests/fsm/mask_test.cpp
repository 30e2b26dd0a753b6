// Fast masks equal the reference mask, are never empty, and close within the budget. Probe does the
// checking, and these tests choose where.
#include <cstdlib>
#include <filesystem>

#include "fsm/json/stepper.h"
#include "fsm/vocabulary/tokenizer_file.h"
#include "grammar/lowering/schema_grammar.h"
#include "grammar/notations/grammar_rules.h"
#include "maskwright/error.h"
#include "tests/fsm/probe.h"
#include "tests/fsm/vocabularies.h"
#include "tests/grammar/random_form.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::test {
namespace {

Tables tables_of(Tokens tokens) {
  return std::make_shared<const fsm::TokenTables>(std::move(tokens), std::vector{kEndToken});
}

Tokens real_tokens(const std::filesystem::path& folder) {
  return fsm::read_tokenizer(fsm::tokenizer_in(folder)).texts;
}

/// Nothing if the constraint is refused, as random ones may be.
template <class MakeGrammar>
std::optional<Subject> try_compile(const Tables& tables, MakeGrammar make_grammar) {
  try {
    return Subject(tables, make_grammar());
  } catch (const ConstraintError& error) {
    EXPECT_NE(error.code(), ErrorCode::kInvalid) << error.what();
    return std::nullopt;
  }
}

std::optional<Subject> try_compile(const Tables& tables, const RandomSchema& schema) {
  return try_compile(tables, [&] {
    return grammar::grammar_from_schema(schema.text, schema.options, tables->alphabet);
  });
}

ReadRules regex_rules(const std::string& pattern) {
  return
      [=](const grammar::TokenNames& tokens) { return grammar::rules_from_regex(pattern, tokens); };
}

void explore(const Subject& subject) {
  constexpr std::size_t kMostOutputs = 1500;
  EXPECT_TRUE(Probe(subject, std::nullopt).explore(kMostOutputs));
  for (const std::size_t spare : {0, 1, 3})
    EXPECT_TRUE(Probe(subject, subject.min_tokens() + spare).explore(kMostOutputs));
}

void walk(const Subject& subject, Random& random, int steps) {
  ASSERT_TRUE(Probe(subject, std::nullopt).walk(random, steps));
  for (const std::size_t spare : {0, 1, 3, 8, 20, 100})
    ASSERT_TRUE(Probe(subject, subject.min_tokens() + spare).walk(random, steps));
}

void explore_schemas(const Tokens& tokens, std::initializer_list<const char*> schemas,
                     Whitespace whitespace = Whitespace::kFlexible) {
  const Tables tables = tables_of(tokens);
  for (const char* schema : schemas) {
    SCOPED_TRACE(schema);
    for (const KeyOrder order : {KeyOrder::kSchema, KeyOrder::kRequired, KeyOrder::kAny}) {
      if (order != KeyOrder::kSchema &&
          std::string_view(schema).find("object") == std::string::npos)
        continue;
      explore(
          {tables, grammar::grammar_from_schema(
                       schema, {.key_order = order, .whitespace = whitespace}, tables->alphabet)});
    }
  }
}

void walk_schemas(const std::vector<Tables>& vocabularies, Scale scale, std::size_t count,
                  int steps) {
  std::vector<Random> cases = random_cases(count);
  std::size_t compiled = 0;
  for (Random& random : cases) {
    const RandomSchema schema = random_schema(random, scale);
    const std::size_t vocabulary = random.below(vocabularies.size());
    SCOPED_TRACE(testing::Message() << "seed " << random.seed() << ", vocabulary " << vocabulary
                                    << ": " << schema.describe());
    if (const std::optional<Subject> subject = try_compile(vocabularies[vocabulary], schema)) {
      walk(*subject, random, steps);
      ++compiled;
    }
  }
  EXPECT_GT(compiled, cases.size() / 2);
}

void walk_regexes(const Tables& tables, std::size_t count, int steps) {
  std::vector<Random> cases = random_cases(count);
  std::size_t compiled = 0;
  for (Random& random : cases) {
    const std::string pattern = wordy_pattern(random);
    SCOPED_TRACE(testing::Message() << "seed " << random.seed() << ": " << pattern);
    const auto make = [&] { return regex_rules(pattern); };
    if (const std::optional<Subject> subject = try_compile(tables, make)) {
      walk(*subject, random, steps);
      ++compiled;
    }
  }
  EXPECT_GT(compiled, cases.size() / 2);
}

TEST(EveryShortOutput, OfObjects) {
  explore_schemas(
      tiny_tokens(R"({}":,ab1)", {R"({")", R"(":1)", R"(,")", R"(":1,")", R"(a":1,"a)", R"(1})",
                                  "ab", R"({"a":1,"b":1})", R"("":1,"":1)", "a", R"(":{")", "}}"}),
      {
          R"({"type":"object","additionalProperties":{"const":1}})",
          R"({"type":"object","additionalProperties":{"const":1},"minProperties":3})",
          R"({"type":"object","propertyNames":{"maxLength":1},"additionalProperties":{"const":1}})",
          R"({"type":"object","properties":{"a":{"const":1},"ab":false,"b":{"$ref":"#"}},
              "required":["a"],"maxProperties":2})",
          R"({"type":"object","patternProperties":{"^a":{"const":1},"b$":{"type":"integer"}},
              "additionalProperties":false,"minProperties":1})",
          R"({"type":"object","additionalProperties":{"const":1},
              "oneOf":[{"required":["a"]},{"required":["b","ab"]}]})",
          R"({"type":"object","not":{"additionalProperties":{"type":"string"}},"maxProperties":2})",
      });
}

TEST(EveryShortOutput, OfArraysAndNumbers) {
  explore_schemas(
      tiny_tokens("[],-.e015", {"[[", "]]", "],[", "1,", ",1", "10", ".5]", "[1,1]", "e-", "1"}),
      {
          R"({"type":"number","exclusiveMinimum":-1,"maximum":10.5})",
          R"({"type":"integer","multipleOf":15,"minimum":100})",
          R"({"enum":[1,10,100,1.5,[1],[1,10]]})",
          R"({"type":"array","items":{"$ref":"#"},"maxItems":2})",
          R"({"type":"array","items":{"enum":[1,10]},"minItems":3,"maxItems":4})",
          R"({"type":"array","items":{"enum":[0,1,[]]},"contains":{"const":1},"maxContains":1})",
          R"({"anyOf":[{"const":[1,5,5,5]},{"type":"array","items":{"const":1},"minItems":2}]})",
      });
}

TEST(EveryShortOutput, OfUniqueItems) {
  explore_schemas(
      tiny_tokens("[],01", {"1,1", "1,0", "],[", "[1]", "[[", "]]", ",1]", "[],[]"}),
      {
          R"({"type":"array","uniqueItems":true,"items":{"enum":[0,1,10]},"minItems":2})",
          R"({"type":"array","uniqueItems":true,"items":{"type":"integer","maximum":11}})",
          R"({"type":"array","uniqueItems":true,"items":{"$ref":"#"}})",
          R"({"type":"array","uniqueItems":true,
              "items":{"type":"array","uniqueItems":true,"items":{"enum":[0,1]}}})",
      });
  explore_schemas(
      tiny_tokens(R"([]{}":,ab1)",
                  {R"([{"a":1)", R"(,"b":1})", R"(},{")", R"(b":1,"a":1)", R"(a",")"}),
      {
          R"({"type":"array","uniqueItems":true,"items":{"type":"string","maxLength":1}})",
          R"({"type":"array","uniqueItems":true,"items":{"type":"object","minProperties":1,
              "properties":{"a":{"const":1},"b":{"const":1}},"additionalProperties":false}})",
      });
}

TEST(EveryShortOutput, OfUniqueStrings) {
  explore_schemas(
      tiny_tokens(R"([]",a)",
                  {R"(["a",")", R"(a",")", R"(",")", R"(a","a")", R"(","")", R"(a"])", R"(aa",)"}),
      {R"({"type":"array","uniqueItems":true,"items":{"type":"string"}})",
       R"({"type":"array","uniqueItems":true,"items":{"type":"string","pattern":"^(aa)+$"}})",
       R"({"type":"array","uniqueItems":true,"prefixItems":[{"type":"string"}],"items":{"const":"a"}})"});
}

// A text inside an item decides whether the item is new, and a token can run on into the next one.
TEST(EveryShortOutput, OfTextsInsideUniqueItems) {
  explore_schemas(
      tiny_tokens(R"([]{}":,a)",
                  {R"([{"a":"a"},{")", R"([["a"],[")", R"("},{"a":"")", R"(":")", R"(a"},)",
                   R"("}])", R"(a"],)", R"("],[")", R"(",")", R"(a":"a)"}),
      {R"({"type":"array","uniqueItems":true,
           "items":{"type":"object","additionalProperties":{"type":"string"}}})",
       R"({"type":"array","uniqueItems":true,"items":{"type":"object","propertyNames":{"maxLength":1},
           "additionalProperties":{"type":"string","maxLength":1}}})",
       R"({"type":"array","uniqueItems":true,
           "items":{"type":"array","uniqueItems":true,"items":{"type":"string"}}})"});
}

// "1.0" is no spelling of the constant, but would use it up.
TEST(EveryShortOutput, OfUniqueItemsThatMustContainOne) {
  explore_schemas(
      tiny_tokens("[],.01", {"1.0", "[1.0,"}),
      {R"({"type":"array","uniqueItems":true,"items":{"type":"number","maximum":1},"contains":{"const":1}})",
       R"({"type":"array","uniqueItems":true,"items":{"enum":[0,1,10,11]},"minItems":3,
           "contains":{"maximum":1},"maxContains":1})",
       R"({"type":"array","uniqueItems":true,"items":{"enum":[0,1,10]},"minItems":2,
           "contains":{"minimum":1},"minContains":2})"});
}

TEST(EveryShortOutput, OfUniqueNumbersWithTrailingZeros) {
  explore_schemas(
      tiny_tokens("[].,05", {"[0.5,", "[0.50,0.", "[0.000000,0.00000", "[0,0.", "00", "0,", "0]"}),
      {R"({"type":"array","uniqueItems":true,"items":{"type":"number","multipleOf":0.5,"maximum":0.5}})"});
}

TEST(EveryShortOutput, OfEscapesAndSplitCharacters) {
  explore_schemas(tiny_tokens("\"\\naé", {"\"\"", "\"a", "a\"", "\\\"", "\\n", "é", "a\xC3",
                                          "\xA9\"", "\xA9\xC3", "n\\", "\"é\"", "\xC3\"", "aaa"}),
                  {
                      R"({"type":"string"})",
                      R"({"type":"string","minLength":2,"maxLength":3})",
                      R"({"type":"string","pattern":"^(aé)+\\n?$","minLength":3,"maxLength":6})",
                      R"({"enum":["","a\"","é\n","\\","aé"]})",
                      R"({"type":"string","not":{"enum":["","a","é"]},"maxLength":2})",
                  });
  explore_schemas(
      tiny_tokens("\"\\u0123456789abcdefABCDEF", {"\"\\u", "\"\\ud83d", "\\ude0", "00\"", "\\u00"}),
      {R"({"type":"string","maxLength":1})", R"({"const":"\u0001"})"});
}

TEST(EveryShortOutput, OfLongTextsThatLongTokensPayFor) {
  explore_schemas(
      tiny_tokens(R"("ab[],)",
                  {"aaaaaaaa", "aaa", "abab", "bbbbb", R"("aaa)", R"(aaa")", R"(a",")"}),
      {
          R"({"type":"string","minLength":17})",
          R"({"type":"string","minLength":15,"maxLength":16})",
          R"({"type":"string","pattern":"^a+b+a$","minLength":14,"maxLength":20})",
          R"({"type":"string","pattern":"^a{11}b{6,7}$"})",
          R"({"type":"array","items":{"type":"string","minLength":9},"uniqueItems":true,"minItems":2})",
      });
}

TEST(EveryShortOutput, OfWhitespace) {
  const Tokens tokens =
      tiny_tokens("[]{}\":,1 \n", {"       ", "\n\n", ", ", " ]", "1 ", " 1", "\": ", "[\n ",
                                   ",\n  ", "1\n]", "  ", "\n" + std::string(99, ' '), " \""});
  for (const Whitespace whitespace :
       {Whitespace::kFlexible, Whitespace::kCompact, Whitespace::kIndent}) {
    explore_schemas(tokens,
                    {R"({"const":[1,[1],[]]})", R"({"const":{" ":1}})", R"({"type":"integer"})",
                     R"({"type":"array"})"},
                    whitespace);
  }
}

TEST(EveryShortOutput, AfterALeadingSpace) {
  const Tables tables = tables_of(tiny_tokens(
      "[]\"1 \n\t", {"  ", " 1", " [", "\n[1", " \"", "  1", " \" ", " [ ", "1 ", " 11"}));
  for (const Whitespace whitespace :
       {Whitespace::kFlexible, Whitespace::kCompact, Whitespace::kIndent}) {
    for (const char* schema : {R"({"type":"integer"})", R"({"enum":[[1],""," "]})"}) {
      explore({tables,
               grammar::grammar_from_schema(
                   schema, {.whitespace = whitespace, .leading_space = true}, tables->alphabet)});
    }
  }
}

TEST(EveryShortOutput, OfRegexesAndChoices) {
  const Tables tables =
      tables_of(tiny_tokens("ab\"\n é", {"ab", "ab", "ba", "a\"", "\xA9 ", "b\xC3", "abab", "c"}));
  for (const char* pattern : {"", "(ab)*", "a{2,4}é?", "[^a]+b", ".\"\\s.", "(?!ab)\\w{3}"}) {
    SCOPED_TRACE(pattern);
    explore({tables, regex_rules(pattern)});
  }
  const Tokens choices = {"", "a", "abab", "ab\"", "bé ", "\n", "unspellable"};
  explore({tables, [&](const grammar::TokenNames& tokens) {
             return grammar::rules_from_choices(choices, tokens);
           }});
}

TEST(RandomWalks, OverFragmentsOfDocuments) {
  Random random(1);
  walk_schemas({tables_of(fragment_tokens(random, 40)), tables_of(fragment_tokens(random, 300))},
               Scale::kSmall, 300, 30);
}

TEST(RandomWalks, OfUniqueItems) {
  Random random(4);
  walk_schemas({tables_of(fragment_tokens(random, 40)), tables_of(fragment_tokens(random, 200)),
                tables_of(fragment_tokens(random, 40, "0.\\"))},
               Scale::kUnique, 150, 30);
}

TEST(RandomWalks, OfFormsWithManyRules) {
  Random seed(6);
  const Tables tables = tables_of(fragment_tokens(seed, 100));
  std::size_t with_conditions = 0;
  for (Random& random : random_cases(80)) {
    const RandomSchema schema{
        random_form(random),
        {.key_order =
             random.pick(std::vector{KeyOrder::kSchema, KeyOrder::kRequired, KeyOrder::kAny}),
         .whitespace = random.one_in(4) ? Whitespace::kIndent : Whitespace::kFlexible,
         .extra_keys = random.one_in(2) ? ExtraKeys::kForbid : ExtraKeys::kAllow}};
    SCOPED_TRACE(schema.describe());
    const std::optional<Subject> subject = try_compile(tables, schema);
    if (!subject) continue;
    const auto& automaton = dynamic_cast<const fsm::JsonAutomaton&>(*subject->cached);
    if (automaton.grammar().objects[0].conditions.is_empty()) continue;
    walk(*subject, random, 40);
    ++with_conditions;
  }
  EXPECT_GT(with_conditions, 10);
}

TEST(RandomWalks, WhereSingleBytesAreMissing) {
  Random random(2);
  std::vector<Tables> vocabularies;
  for (const char* missing : {",", ":", "\"", "]", "{", "}\\", "0", "-.e", "1u", "a\xA9", " n"})
    vocabularies.push_back(tables_of(fragment_tokens(random, 80, missing)));
  walk_schemas(vocabularies, Scale::kSmall, 400, 20);
}

// Masks ignore a budget that is beyond this bound, so it must hold for every token.
TEST(RandomWalks, NeverCostMoreThanTheBound) {
  Random seed(5);
  const Tables tables = tables_of(fragment_tokens(seed, 300));
  std::size_t bounded = 0;
  for (Random& random : random_cases(400)) {
    const RandomSchema schema = random_schema(random, Scale::kSmall);
    SCOPED_TRACE(schema.describe());
    const std::optional<Subject> subject = try_compile(tables, schema);
    if (!subject) continue;
    const auto& automaton = dynamic_cast<const fsm::JsonAutomaton&>(*subject->cached);
    fsm::Stepper stepper(automaton.grammar(), &automaton.costs());
    fsm::Position at = stepper.start();
    for (int step = 0;
         step < 40 && fsm::PositionCosts(stepper).most_after_a_token(at) < fsm::kUnaffordable;
         ++step) {
      const fsm::Stepper::Mark mark = stepper.mark();
      Tokens ways;
      for (const std::string& token : tables->usable) {
        if (fsm::Position next = at; !token.empty() && stepper.step(next, token)) {
          ASSERT_LE(fsm::PositionCosts(stepper).cost(next),
                    fsm::PositionCosts(stepper).most_after_a_token(at))
              << token;
          ways.push_back(token);
        }
        stepper.restore(mark);
      }
      if (ways.empty()) break;
      stepper.step(at, ways[random.below(ways.size())]);
      ++bounded;
    }
  }
  EXPECT_GT(bounded, 1000);
}

TEST(RandomWalks, OverWords) {
  Random random(3);
  const std::vector<Tables> vocabularies = {
      tables_of(wordy_tokens(random, 1500)),
      tables_of(wordy_tokens(random, 1000, "\x04\xF1\xF2\xC0\xC3q7"))};
  walk_schemas(vocabularies, Scale::kWordy, 80, 16);
  for (const Tables& tables : vocabularies) walk_regexes(tables, 40, 10);
}

TEST(RandomWalks, OfLettersAndSignsBeyondAscii) {
  Random random(4);
  Tokens tokens = wordy_tokens(random, 1000);
  for (int i = 0; i < 1500; ++i) {  // Enough of them for a cover.
    std::string& word = tokens.emplace_back();
    for (int length = random.between(1, 3); length > 0; --length)
      word += random.pick({"Я", "я", "é", "日", "ー", "a", "、", "×", "😀", "\u0301", "\u3000"});
    if (random.one_in(6)) word.pop_back();
  }
  const Tables tables = tables_of(tokens);
  for (const char* pattern :
       {R"(\p{L}+)", R"(\P{L}+)", R"(\p{Lu}\p{L}+( \p{L}+)*)", R"([\p{L}\p{M}]{2,6})",
        R"(\p{L}\P{L}*)", R"(\P{L}\p{L}*x)", R"(.\p{L}{0,2})", R"(\p{L}.*)", R"([^\p{L}\s]+)"}) {
    SCOPED_TRACE(pattern);
    walk(Subject(tables, regex_rules(pattern)), random, 5);
  }
}

// Unanchored, so each state loops on all but a few characters, and budgets refuse whole subtrees.
TEST(RandomWalks, OfPatternsThatLookForSomeLetters) {
  Random random(7);
  const Tables tables = tables_of(wordy_tokens(random, 1500));
  for (const std::string pattern : {"e", "[Aa]$", "t|é", "[g-m]{2}", "^[^e]*$", "^[^A-Mz]*z"}) {
    SCOPED_TRACE(pattern);
    const std::string schema = R"({"type":"string","pattern":")" + pattern + "\"}";
    walk({tables, grammar::grammar_from_schema(schema, {}, tables->alphabet)}, random, 5);
  }
}

TEST(RandomWalks, OverRealTokenizers) {
  const char* folder = std::getenv("MASKWRIGHT_TOKENIZERS");
  if (folder == nullptr) GTEST_SKIP() << "MASKWRIGHT_TOKENIZERS names no folder of tokenizers";
  ASSERT_FALSE(std::filesystem::is_empty(folder));
  for (const std::filesystem::path& model : std::filesystem::directory_iterator(folder)) {
    SCOPED_TRACE(model.string());
    const Tables tables = tables_of(real_tokens(model));
    walk_schemas({tables}, Scale::kWordy, 6, 6);
    walk_regexes(tables, 2, 3);
  }
}

}  // namespace
}  // namespace maskwright::test
