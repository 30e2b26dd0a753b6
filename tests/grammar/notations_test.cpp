// The readers of GBNF and Lark. What a grammar means is asked of the plain recogniser.
#include <gmock/gmock.h>

#include "conformance/validator/recogniser.h"
#include "grammar/notations/read_grammar.h"
#include "maskwright/error.h"

namespace maskwright::test {
namespace {

using conformance::Verdict;
using grammar::GrammarSyntax;
using testing::ElementsAre;
using testing::HasSubstr;
using Kind = grammar::SyntaxNode::Kind;
using Texts = std::vector<std::string>;

GrammarSyntax read(const std::string& source, Notation notation = Notation::kAuto) {
  grammar::WorkMeter work;
  return grammar::read_grammar(source, notation, work);
}

/// The code and the reason.
std::string refusal(const std::string& source, Notation notation = Notation::kAuto) try {
  read(source, notation);
  return "";
} catch (const ConstraintError& error) {
  return std::string(to_string(error.code())) + ": " + error.reason();
}

Texts warnings(const std::string& source) {
  Texts reasons;
  for (const Warning& warning : read(source).warnings) reasons.push_back(warning.reason);
  return reasons;
}

void check(const std::string& source, const Texts& valid, const Texts& invalid) {
  SCOPED_TRACE(source);
  const GrammarSyntax syntax = read(source);
  for (const std::string& text : valid)
    EXPECT_EQ(conformance::derives(syntax, text), Verdict::kValid) << text;
  for (const std::string& text : invalid)
    EXPECT_EQ(conformance::derives(syntax, text), Verdict::kInvalid) << text;
}

std::string repeated(const std::string& text, std::size_t times) {
  std::string all;
  while (times-- > 0) all += text;
  return all;
}

TEST(Notations, TheFirstDefinitionTellsThemApart) {
  check("# start: x\nroot ::= \"start:\"", {"start:"}, {});
  check("// root ::= x\n?start: \"::=\"", {"::="}, {});
  check("start[suffix=/[!]/]: /a*/", {"aa!"}, {"a"});
  check("root[lazy] ::= [a]+", {"a"}, {"aa"});
  check("\xEF\xBB\xBFstart: a\r\n  | \"b\"\r\na: \"a\" // c\r\n", {"a", "b"}, {""});
  EXPECT_EQ(refusal("%llguidance {}\nstart: \"a\"", Notation::kGbnf), "");
  EXPECT_THAT(refusal("root ::= \"a\"", Notation::kLark), HasSubstr("'::=' is GBNF"));
  EXPECT_THAT(refusal("root = \"a\""), HasSubstr("GBNF's 'root ::=' or Lark's 'start:'"));
}

TEST(Notations, AnErrorShowsItsPlace) {
  EXPECT_EQ(refusal("root ::= value\r\nvalue ::=\t\"é\" numbr\r\nnumber ::= [0-9]"),
            "invalid: line 2, column 15: 'numbr' is not defined; did you mean 'number'?\n"
            "  value ::= \"é\" numbr\n"
            "                ^");
  const std::string padding = repeated("\"é\x1B\" ", 1000);
  const std::string message = refusal("root ::= " + padding + "@ " + padding);
  EXPECT_THAT(message, HasSubstr("column 5010"));
  EXPECT_LT(message.size(), 400);
  EXPECT_EQ(message.find('\x1B'), std::string::npos);
}

TEST(Notations, MistakesAreNamed) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {" # nothing", "the grammar is empty"},
      {"root ::= \"\xC3\"", "column 11: the grammar is not valid UTF-8"},
      {R"({"type": "object"})", "this is JSON"},
      {"a ::= \"a\"", "needs a rule named 'root'"},
      {"a: \"a\"", "needs a rule named 'start'"},
      {"root ::= \"a\"\nroot ::= \"b\"", "line 2, column 1: 'root' is already defined"},
      {"root ::= (\"a\"\nb ::= \"b\"", "column 10: this '(' is never closed"},
      {"start: (\"a\"\nb: \"b\"", "column 8: this '(' is never closed"},
      {"root ::= \"a\")", "closes no group"},
      {"root ::= [z-a]", "out of order"},
      {R"(root ::= [\d])", R"('\d' is not an escape)"},
      {R"(root ::= "\ud800")", "half of a surrogate pair"},
      {"root ::= 'a'", "double quotes"},
      {"root ::= \"a\"{3,2}", "the minimum is above the maximum"},
      {"root ::= Token(\"a\")", "expected a number"},
      {"start: \"a\n\"", "this string is never closed"},
      {"start: \"a\" /(b/", "column 12: regex, at character 2: a ')' is missing"},
      {"start: A\nA: b\nb: \"b\"", "a terminal cannot use the rule 'b'"},
      {"start[lazzy]: \"a\"", "did you mean 'lazy'?"},
      {"%import common.NUMBR", "did you mean 'NUMBER'?"},
      {"start: %json {\"a\" 1}", "column 14: in this JSON"},
      {"start: %lark { start: a }\na: \"a\"", "'a' is not defined"},
  };
  for (const auto& [source, reason] : cases)
    EXPECT_THAT(refusal(source), AllOf(testing::StartsWith("invalid"), HasSubstr(reason)));
}

TEST(Notations, WhatIsNotSupportedIsRefusedByName) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"start: a::0x0", "parametric"},
      {"a::_: \"a\"", "parametric"},
      {"start[stop=\"a\"]: /.*/", "stop="},
      {"root[temperature=0.5] ::= \"a\"", "temperature"},
      {"%declare _INDENT", "indentation"},
      {"list{x}: x", "templates"},
      {"start: list{a}", "templates"},
      {"%import python.NAME", "imports"},
      {"start: @other", "@name"},
      {R"({"grammars": []})", "\"grammars\""},
      {R"(start: /(a)\1/)", "back-reference"},
      {"root ::= TagDispatch(stop_eos=true)", "stop_eos"},
  };
  for (const auto& [source, name] : cases)
    EXPECT_THAT(refusal(source), AllOf(testing::StartsWith("unsupported"), HasSubstr(name)));
}

TEST(Notations, PrioritiesAndUnusedRulesGetWarnings) {
  EXPECT_THAT(warnings("start.2: \"a\"\nb: b\nS: \" \"\n%ignore S\n%import common.INT"),
              ElementsAre(HasSubstr("line 1, column 6: a priority is ignored"),
                          "line 2, column 1: 'b' is never used"));
  std::string source = "root ::= \"a\"\n";
  for (int i = 0; i < 1000; ++i) source += "r" + std::to_string(i) + " ::= \"a\"\n";
  EXPECT_EQ(warnings(source).back(), "and 980 more");
}

TEST(Notations, SizeAndNestingAreLimited) {
  for (const std::string& source :
       {"root ::= " + repeated("(", 10'000), "start: " + repeated("[~", 10'000),
        "root ::= \"a\"" + repeated("+", 10'000), "start: /a/" + repeated(" & /a/", 10'000),
        "root ::= Regex" + repeated("(", 10'000), repeated("start: %lark {", 10'000),
        "start: /" + repeated("[", 10'000) + "/", "start: /" + repeated("\\w", 50'000) + "/",
        std::string(grammar::limits::kGrammarBytes.most + 1, ' ')}) {
    EXPECT_THAT(refusal(source), testing::StartsWith("limit")) << source.substr(0, 30);
  }
}

TEST(Notations, ManyAlternativesTakeLinearWork) {
  for (std::string source : {"root ::= \"\"", "%ignore \" \"\nstart: \"\""}) {
    constexpr std::size_t kAlternatives = 100'000;
    for (std::size_t i = 0; i < kAlternatives; ++i) source += "\n | \"" + std::to_string(i) + '"';
    grammar::WorkMeter work;
    const GrammarSyntax syntax = grammar::read_grammar(source, Notation::kAuto, work);
    EXPECT_EQ(syntax.nodes[syntax.rules[syntax.start].body].children.size(), kAlternatives + 1);
    EXPECT_LT(work.spent(), 200 * kAlternatives);
  }
}

TEST(Gbnf, ReadsEachDialect) {
  check("root ::= a.b_c-d .\n  | \"x\"{2, -1}\na.b_c-d ::= [^]", {"é\n", "xxx"}, {"x", "abc"});
  check(R"(root ::= "\x41B\u00e9\ud83d\ude00" [\]\-a-]+?)", {"ABé😀", "ABé😀]-a"}, {"ABé😀b"});
  check("root ::= a \"b\"\na ::= | \"a\" (= \"b\")", {"b", "ab"}, {"abb"});
  check("root[max_chars=2, capture] ::= .*", {"éé"}, {"abc"});
}

TEST(Gbnf, WritesOutMacros) {
  check(R"(root ::= Regex("\\d.\\w"))", {"1\na"}, {"٣.a", "1.é"});
  check(R"(root ::= Regex("a.", flags="i"))", {"Ab"}, {"a\n"});
  check(R"(root ::= Regex(".+", json_string=true))", {"é"}, {"\"", "\n"});
  check(R"(root ::= Substring("ab", "", "c"))", {"", "abc", "c"}, {"a", "bc"});
  const std::string dispatch = R"(n ::= [0-9]  root ::= TagDispatch(("<n>", n), excludes=("no"))";
  check(dispatch + ")", {"", "a<n", "a<n>1b<n>2"}, {"<n>", "<n>a", "no", "no<n>1"});
  check(dispatch + ", loop_after_dispatch=false)", {"a", "a<n>1"}, {"a<n>1b"});
}

TEST(Notations, TokensAreJudgedThroughTheCaller) {
  // Each digit stands for the token with that id, and `t` for the one named <t>.
  const auto verdict = [](const std::string& source, const std::string& text) {
    const auto ends = [&](const grammar::TokenSetSyntax& set, std::size_t start) {
      bool is_listed = text[start] == 't' && set.names == Texts{"<t>"};
      for (const grammar::CountRange ids : set.ids) is_listed |= ids.contains(text[start] - '0');
      return std::vector<std::size_t>(is_listed != set.is_negated ? 1 : 0, start + 1);
    };
    return conformance::derives(read(source), text, {.token_ends = ends});
  };
  for (const auto& [source, valid, invalid] : std::vector<std::array<std::string, 3>>{
           {"root ::= <t> <[1,3-5]> !<[2]> !<t>", "t411", "t421"},
           {"root ::= Token(1, 2) ExcludeToken(1)", "22", "21"},
           {"root ::= TokenTagDispatch((1, a), excludes=(2))\na ::= \"a\"", "31a41a", "312"},
           {"start: <t> <[^1-5]> <[*]>", "t61", "t51"}}) {
    EXPECT_EQ(verdict(source, valid), Verdict::kValid) << source;
    EXPECT_EQ(verdict(source, invalid), Verdict::kInvalid) << source;
    EXPECT_EQ(conformance::derives(read(source), valid), Verdict::kCannotJudge) << source;
  }
}

TEST(Lark, ReadsItsOperators) {
  check(R"(!start: "a"~2 ["b"] "c"~1..2 "0".."9"{,1} -> name)", {"aac", "aabcc7"}, {"ac", "aac77"});
  check(R"(start: "a" | /[b-d]+/ & ~/.*c.*/)", {"a", "bd"}, {"bcd", "e"});
  check(R"(start: "k.é"i)", {"K.É"}, {"kxé", "\u212A.é"});
  check(R"(start: %regex {"substring_words": "an old, owl"})", {"old,", " owl"}, {"ld", "an o"});
  check(R"(start: %json {"enum": ["}", 12]} "3")", {"\"}\"3", "123"}, {"13", "12"});
  check("%import common (INT, C_COMMENT)\n%import common.SIGNED_FLOAT -> F\nstart: INT C_COMMENT F",
        {"1/***/-.5", "1/* a */2e3"}, {"1/*/1.", "1/**/2"});
}

TEST(Lark, IgnoredTextComesBeforeTerminalsAndPartsThem) {
  check("start: NAME \"from\" NAME\nNAME: /[a-z]/+\n%ignore \" \"", {" a  from b", "a fromb"},
        {"afrom b", "a from b ", "a b from c"});
  check("start: /[a-z]+/ \"from\"\n%ignore \"_\"", {"a_from", "afrom"}, {"a from"});
  check("start: \"<\" %lark {\nstart: \"a\" \"b\"\n%ignore \"_\"\n} \">\"\n%ignore \" \"",
        {"< _a_b_ >"}, {"<a b>", "_<ab>"});
  check("%llguidance {\"ignore_once\": true}\nstart: \"a\" \"b\"\n%ignore \"_\"", {"a_b"},
        {"a__b"});
}

TEST(Lark, NothingIsIgnoredInsideALazyRule) {
  const std::string source =
      "start: pair tight\ntight[suffix=\"!\", capture=\"t\"]: pair\npair: \"a\" \"b\"\n%ignore \" "
      "\"";
  check(source, {"a b ab!"}, {"ab a b!", "abab !"});
  const GrammarSyntax syntax = read(source);
  const auto tight = std::ranges::find(syntax.rules, "tight", &grammar::RuleSyntax::name);
  EXPECT_EQ(tight->capture, "t");
  EXPECT_EQ(syntax.nodes[tight->suffix.value_or(0)].text, "!");
  EXPECT_EQ(syntax.nodes[syntax.nodes[tight->body].children.back()].kind, Kind::kTerminal);
}

TEST(Lark, ALazyRuleCommits) {
  check("start: (head /[0-9]/)* TEXT\nhead[lazy]: TEXT \"<n>\"\nTEXT: /.*/", {"a<n", "a<n>1b"},
        {"a<n>", "a<n>b"});
}

TEST(Lark, RegexesAreRusts) {
  check(R"(start: /\d\w\s/)", {"٣é\u2003"}, {"a1 "});
  check(R"(start: /(?-u)\w/)", {"a"}, {"é"});
  check(R"(start: /a(?i)b(?-i:c)|d/)", {"aBc", "D"}, {"Abc", "abC"});
  check(R"(start: /((?i)a)b/)", {"Ab"}, {"aB"});
  check(R"(start: /[^k]/i)", {"a"}, {"k", "K", "\u212A"});
  check(R"(start: /σ[a-z]/i)", {"ΣS", "ςk"}, {"σ\u212A"});
  check(R"(start: /./)", {"\r"}, {"\n"});
  check(R"(start: /\Aa$.^b\z/ms)", {"a\nb"}, {"a b"});
  check("start: /a + # one\n [b c] \\ /x", {"aab "}, {"a b ", "a  "});
  check(R"(start: /[]a][[:upper:][:^ascii:]]/)", {"]A", "aé"}, {"aa"});
  check(R"(start: /[a-z&&[^aeiou]][0-9--4][a-c~~b-d]/)", {"b3a", "b5d"}, {"a3a", "b4a", "b3b"});
  check(R"(start: /\pL\p{Han}\P{lowercase letter}\p{sc!=Greek}/)", {"a好Aa"}, {"a好aa", "a好Aσ"});
  check(R"(start: /\x{1F600}\U00000041(?P<n>\/){2}{ 1, 2 }b+?/)", {"😀A////bb"}, {"😀A///b"});
  check(R"(start: /a(?!b)\w*(?<!c)/ "b")", {"ab", "acdb"}, {"abb", "acb"});
}

TEST(Recogniser, TakesAnyRecursionAndLongTexts) {
  check(R"x(root ::= root root | root | "(" root ")" | )x", {"", "(()())()"}, {"(()", ")("});
  check(R"(root ::= ("a"?){3,4} ("b"*)*)", {"", "aaaab"}, {"aaaaa"});
  check(R"x(root ::= "(" root ")" | "x")x", {repeated("(", 5000) + "x" + repeated(")", 5000)}, {});
  check("root ::= .*", {"é"}, {"\xC3", "\xED\xA0\x80"});
}

TEST(Recogniser, GivesUpRatherThanGuess) {
  EXPECT_EQ(conformance::derives(read("root ::= .*"), repeated("a", 100), {.most_steps = 100}),
            Verdict::kCannotJudge);
  EXPECT_EQ(conformance::derives(read("start: A\nA: A \"a\" | \"a\""), "aa"),
            Verdict::kCannotJudge);
}

}  // namespace
}  // namespace maskwright::test
