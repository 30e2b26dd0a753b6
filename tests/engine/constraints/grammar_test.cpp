// What grammars mean. derivation_test.cpp holds them to a plain recogniser, and
// tests/fsm/grammar_mask_test.cpp holds their masks to the reference.
#include <gmock/gmock.h>

#include "tests/engine/constraints/byte_compiler.h"
#include "tests/grammar/random_grammar.h"

namespace maskwright::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::Field;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::MatchesRegex;
using ::testing::ThrowsMessage;

constexpr const char* kSql = R"g(
start: "SELECT" NAME ("," NAME)* "FROM" NAME ["WHERE" test] ";"
test: NAME "=" value | "(" test ")" | test "AND" test
value: INT | /'[^']*'/
NAME: /[a-zA-Z]+/
%import common.INT
%ignore " "
)g";

void expect_outputs(const Constraint& constraint, const Texts& good, const Texts& bad) {
  for (const std::string& text : good) {
    EXPECT_TRUE(accepts(constraint, text)) << "refuses " << text;
    EXPECT_FALSE(constraint.explain(text)) << "explains " << text;
  }
  for (const std::string& text : bad) {
    EXPECT_FALSE(accepts(constraint, text)) << "accepts " << text;
    EXPECT_TRUE(constraint.explain(text)) << "has nothing against " << text;
  }
}

void expect_outputs(const std::string& source, const Texts& good, const Texts& bad) {
  SCOPED_TRACE(source);
  expect_outputs(byte_compiler().grammar(source), good, bad);
}

TEST(Grammars, HaveNoGreedyLexer) {
  expect_outputs("start: WORD \"ed\"\nWORD: \"list\" | \"listen\"", {"listed", "listened"},
                 {"list"});
  expect_outputs("start: /.+/ \"</think>\"", {"a</think>", "</think></think>"}, {"</think>"});
}

TEST(Grammars, KeepTerminalsApartWhereIgnoredTextCould) {
  expect_outputs(kSql, {" SELECT a,b FROM t;", "SELECT a FROM t WHERE(a=1AND b='x y') ;"},
                 {"SELECT aFROM t;", "SELECT a FROM t WHERE a=1 2;", "SEL ECT a FROM t;"});
}

TEST(Grammars, JudgeWhatExtendsATerminalByItsOwnText) {
  expect_outputs("start: B \"b\"\nB: /a[ab ][^a]/ | /[ab ]{2}a[ab]*/\n%ignore \" \"", {" aa b"},
                 {" aab"});
}

TEST(Grammars, KeepARuleThatEndsOnlyByBeingOptional) {
  expect_outputs("root ::= \"b\" y\ny ::= \"a\"* y?", {"b", "baa"}, {"a"});
}

TEST(Grammars, LetALazyRuleCommit) {
  expect_outputs("start: call* /.*/\ncall: head /[0-9]/\nhead[lazy]: /.*<f>/",
                 {"text", "a<f>1b<f>2c", "<f"}, {"a<f>", "a<f>x", "<f>1<f>"});
}

TEST(Grammars, EnforceEveryKeywordOfAnEmbeddedSchema) {
  expect_outputs(R"g(start: "f(" args ")" | start "+" start
                     args: %json {"type": "array", "items": {"maximum": 5}, "uniqueItems": true})g",
                 {"f([1, 2])", "f([])+f([5])"}, {"f([6])", "f([1,1])", "f([1)"});
}

TEST(Grammars, GoInsideATag) {
  expect_outputs(byte_compiler().structural_tag(R"g({"format": {"begin": "<q>", "end": "</q>",
                   "content": {"type": "grammar", "grammar": "root ::= \"(\" root* \")\""}}})g"),
                 {"<q>(()())</q>"}, {"<q>(()</q>", "<q>()"});
}

TEST(Grammars, NameControlTokens) {
  Tokens tokens = byte_tokens();
  const auto open = static_cast<TokenId>(tokens.size());
  tokens.emplace_back();
  const Vocabulary vocabulary(tokens, {kEndToken}, {{open, "<go>"}});
  const Constraint constraint = Compiler(vocabulary).grammar("start: <go> /.*/");
  Matcher matcher = constraint.matcher();
  EXPECT_THAT(allowed_tokens(matcher, vocabulary), ElementsAre(open));
  EXPECT_TRUE(matcher.accept(open));
  EXPECT_FALSE(matcher.accept(open));
  EXPECT_TRUE(matcher.can_finish());

  Matcher in_gbnf = after(Compiler(vocabulary).grammar(R"(root ::= "a<go>b")"), "a");
  EXPECT_THAT(allowed_tokens(in_gbnf, vocabulary), ElementsAre('<' + 1, open));
  EXPECT_TRUE(in_gbnf.accept(open));
  EXPECT_EQ(in_gbnf.forced_bytes(), "b");
  EXPECT_FALSE(Compiler(vocabulary).grammar(R"(start: "<go>")").matcher().accept(open));
}

TEST(Grammars, HoldARuleToItsOwnBudget) {
  expect_outputs("start: word \".\"\nword[max_tokens=3]: /[a-z]+/", {"a.", "abc."}, {"abcd.", "."});
}

TEST(Grammars, SayWhereEachCaptureIs) {
  const Constraint constraint = byte_compiler().grammar(
      "start: pair (\",\" pair)*\npair[capture]: key /[0-9]/\n"
      "key[capture=\"name\", suffix=\"=\"]: /[a-z]+/");
  Matcher matcher = after(constraint, "ab=1,c=2");
  EXPECT_THAT(
      matcher.spans(),
      ElementsAre(FieldsAre("pair", 0, 0, 4, 4, true), FieldsAre("name", 0, 0, 2, 3, true),
                  FieldsAre("pair", 5, 5, 8, 8, true), FieldsAre("name", 5, 5, 6, 7, true)));
  matcher.rollback(4);
  EXPECT_EQ(matcher.spans().size(), 2);
}

TEST(Grammars, ForceTheBytesThatCannotDiffer) {
  EXPECT_EQ(after(byte_compiler().grammar(kSql), "S").forced_bytes(), "ELECT");
}

TEST(Grammars, SayWhatARejectedTextLacks) {
  const std::optional<Rejection> rejection = byte_compiler().grammar(kSql).explain("SELECT a FRIM");
  ASSERT_TRUE(rejection);
  EXPECT_EQ(rejection->offset, 11);
  EXPECT_THAT(rejection->message, HasSubstr("OM"));
}

TEST(Grammars, WarnOfRulesThatAreUnusedOrDeriveNothing) {
  const Constraint constraint =
      byte_compiler().grammar("root ::= \"a\" | loop\nloop ::= \"b\" loop\nspare ::= \"c\"");
  EXPECT_THAT(constraint.warnings(),
              ElementsAre(Field(&Warning::reason, AllOf(HasSubstr("line 3"), HasSubstr("spare"))),
                          Field(&Warning::reason, HasSubstr("`loop` derives nothing"))));
  EXPECT_THAT(byte_compiler().grammar(kSql).warnings(), IsEmpty());
  EXPECT_EQ(refusal([] { byte_compiler().grammar("root ::= \"a\" root"); }), "unsatisfiable #");
}

TEST(Grammars, NameAnInvisibleCharacterOnItsOwnLine) {
  EXPECT_THAT(
      [] { byte_compiler().grammar("root ::= x\rx ::=\u00A0\"a\"\r"); },
      ThrowsMessage<ConstraintError>(AllOf(HasSubstr("line 2, column 6"), HasSubstr("U+00A0"))));
}

TEST(Grammars, PlaceTheFaultsOfAnEmbeddedSchema) {
  EXPECT_THAT([] { byte_compiler().grammar("start: x\nx: %json {\"minimum\": \"1\"}"); },
              ThrowsMessage<ConstraintError>(AllOf(HasSubstr("line 2"), HasSubstr("/minimum"))));
}

TEST(GrammarBudgets, CloseAQueryThatIsCutShort) {
  const Constraint constraint = byte_compiler().grammar(kSql);
  const std::string begun = "SELECT a FROM t WHERE ((a='x";
  Matcher matcher = after(constraint, begun, begun.size() + 12);
  std::string rest;
  while (!matcher.can_finish() && rest.size() < 12) {
    // A model that would write `x` for ever.
    const TokenId token =
        matcher.accept('x' + 1) ? 'x' + 1 : allowed_tokens(matcher, byte_vocabulary()).at(0);
    ASSERT_TRUE(token == 'x' + 1 || matcher.accept(token));
    rest += static_cast<char>(token - 1);
  }
  EXPECT_THAT(rest, MatchesRegex("x+' *\\) *\\) *;"));
  EXPECT_TRUE(matcher.accept(kEndToken));
  EXPECT_EQ(refusal([&] { constraint.matcher(constraint.min_tokens() - 1); }), "budget #");
}

TEST(GrammarLimits, LeaveDeepAndLongOutputsAlone) {
  expect_outputs(R"g(root ::= "(" root ")" | "a" root | root "+" root | "x")g",
                 {repeated("(", 20'000) + "x" + repeated(")", 20'000), repeated("a", 50'000) + "x",
                  repeated("(x+ax)+", 5000) + "x"},
                 {});
  expect_outputs(R"(root ::= "ab"{3,1000000})", {repeated("ab", 20'000)}, {"abab"});
}

// An item may have begun at any `a`, but those places are alike, and count as one.
TEST(GrammarLimits, LeaveAmbiguousListsAlone) {
  expect_outputs(R"g(root ::= item+
                     item ::= "a"+ ("(" root ")")*)g",
                 {repeated("aaa(aa)", 1000), repeated("aa(", 12) + "a" + repeated(")aa(a)", 12)},
                 {repeated("aa(", 12) + "a" + repeated(")a", 11), "aa()"});
}

// Each `a` may or may not open a pair, so the readings grow with the output.
TEST(GrammarLimits, SteerAnOutputWithTooManyReadingsToItsEnd) {
  const Constraint constraint = byte_compiler().grammar(R"(root ::= "a" root "a" | "a" | "b")");
  Matcher matcher = constraint.matcher();
  std::size_t length = 0;
  while (length < 100'000 && matcher.accept('a' + 1)) ++length;
  EXPECT_GT(length, 256);
  EXPECT_LT(length, 2000);
  EXPECT_THAT(allowed_tokens(matcher, byte_vocabulary()), ElementsAre(kEndToken));
}

TEST(GrammarLimits, EndARunOfBlankTokens) {
  Matcher matcher = after(byte_compiler().grammar(kSql), repeated(" ", 128));
  EXPECT_THAT(allowed_tokens(matcher, byte_vocabulary()), ElementsAre('S' + 1));
}

// A token of n letters can be cut among the items in hundreds of ways.
TEST(GrammarLimits, LeaveOnlySingleBytesInAMaskThatTakesTooLong) {
  Random random(1);
  const Vocabulary vocabulary(wordy_tokens(random, 20'000), {kEndToken});
  Matcher matcher =
      Compiler(vocabulary)
          .grammar("start: item+\nitem[capture]: few | few item few\nfew[max_chars=3]: /.+/")
          .matcher(6);
  const std::vector<TokenId> first = allowed_tokens(matcher, vocabulary);
  EXPECT_TRUE(matcher.budget_binds());
  EXPECT_GT(first.size(), 100);
  for (const TokenId token : first) EXPECT_EQ(vocabulary.bytes(token).size(), 1);
}

TEST(Substrings, AreTheSpansOfTheirSource) {
  const std::string source = "to be, or not to bé";
  const Constraint constraint = byte_compiler().substring(source);
  expect_outputs(constraint, {"", "o b", "not to bé", source}, {"to be,  ", "bé ", "ot to be"});
  EXPECT_FALSE(accepts(constraint, "b\xC3"));
  EXPECT_EQ(refusal([] { byte_compiler().substring("\xFF"); }), "invalid #");
}

TEST(Substrings, AgreeWithASearch) {
  for (Random& random : random_cases(50)) {
    std::string source;
    for (int length = random.between(0, 40); length > 0; --length)
      source += random.pick({"a", "a", "b", "é"});
    const Constraint constraint = byte_compiler().substring(source);
    for (const std::string& text : every_text({"a", "b", "é"}, 5))
      ASSERT_EQ(accepts(constraint, text), source.find(text) != std::string::npos) << source;
  }
}

}  // namespace
}  // namespace maskwright::test
