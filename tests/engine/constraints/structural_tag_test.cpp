// What structural tags mean. tests/fsm/tag_mask_test.cpp holds their masks to the reference.
#include <gmock/gmock.h>

#include "tests/engine/constraints/byte_compiler.h"

namespace maskwright::test {
namespace {

using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

std::string tag_of(const std::string& format) {
  return R"({"type": "structural_tag", "format": )" + format + "}";
}

Constraint compile(const std::string& format, const Compiler& compiler = byte_compiler()) {
  return compiler.structural_tag(tag_of(format));
}

void expect_tagged(const std::string& format, const Texts& good, const Texts& bad) {
  const Constraint constraint = compile(format);
  for (const std::string& text : good) {
    EXPECT_TRUE(accepts(constraint, text)) << format << " refuses " << text;
    EXPECT_EQ(constraint.explain(text).has_value(), false) << format << " explains " << text;
  }
  for (const std::string& text : bad) {
    EXPECT_FALSE(accepts(constraint, text)) << format << " accepts " << text;
    EXPECT_TRUE(constraint.explain(text)) << format << " has nothing against " << text;
  }
}

std::string styled(const std::string& style, const std::string& schema,
                   const std::string& more = "") {
  return R"({"type": "json_schema", "style": ")" + style + R"(", "json_schema": )" + schema + more +
         "}";
}

std::string call(const std::string& name, const std::string& schema = R"({"type": "integer"})") {
  return R"({"begin": "<f=)" + name + R"(>", "content": )" + styled("json", schema) +
         R"(, "end": "</f>"})";
}

std::string calls(const std::string& more = "") {
  return R"({"type": "triggered_tags", "triggers": ["<f="], "tags": [)" + call("a") + ", " +
         call("b", R"({"type": "string"})") + "]" + more + "}";
}

TEST(TagFormats, ATriggerCommitsToOneOfItsTags) {
  expect_tagged(calls(), {"", "text <f", R"(x<f=a>1</f>y<f=b>"s"</f>z)"},
                {"<f=", "<f=c>1</f>", R"(<f=a>"s"</f>)", "<f=a>1"});
  expect_tagged(calls(R"(, "at_least_one": true)"), {"<f=a>1</f> more"}, {"", "x<f=a>1</f>"});
  expect_tagged(calls(R"(, "stop_after_first": true)"), {"x", "x<f=a>1</f>"}, {"<f=a>1</f>x"});
  expect_tagged(calls(R"(, "excludes": ["no"])"), {"n<f=a>1</f>o"}, {"a no"});
}

TEST(TagFormats, ATriggerCountsWhereItFirstOccurs) {
  expect_tagged(R"({"type": "dispatch", "rules": [["aa", {"value": "b"}]]})",
                {"aab", "abaab", "aaba"}, {"aaab"});
}

TEST(TagFormats, Combine) {
  const std::string a = R"({"type": "const_string", "value": "a"})";
  expect_tagged(R"({"type": "repeat", "min": 2, "max": 3, "content": )" + a + "}", {"aa", "aaa"},
                {"a", "aaaa"});
  expect_tagged(R"({"type": "repeat", "min": 2, "max": -1, "content": )" + a + "}", {"aa", "aaaaa"},
                {"a"});
  expect_tagged(
      R"({"type": "or", "elements": [{"type": "star", "content": )" + a + R"(}, {"value": "b"}]})",
      {"", "aa", "b"}, {"ab", "ba"});
  expect_tagged(R"({"type": "plus", "content": {"type": "optional", "content": )" + a + "}}",
                {"", "aaa"}, {"b"});
  expect_tagged(
      R"({"elements": [{"pattern": "\\d+"}, {"json_schema": {"minimum": 50, "type": "integer"}}]})",
      {"150", "00099"}, {"50", "149x"});
  expect_tagged(R"({"separator": ",", "tags": [)" + call("a") + "]}", {"", "<f=a>1</f>,<f=a>2</f>"},
                {"<f=a>1</f>,", "<f=a>1</f><f=a>2</f>"});
}

TEST(TagFormats, FreeTextDoesNotSwallowItsCloserAndItsLimitsAreExact) {
  const auto region = [](const std::string& limit) {
    return R"({"begin": "", "content": {"type": "any_text")" + limit +
           R"(}, "end": ["</a>", "!"]})";
  };
  expect_tagged(region(""), {"x</</a>", "!"}, {"x</a>y</a>", "x!!", "x"});
  expect_tagged(region(R"(, "max_chars": 2)"), {"é€!"}, {"abc!"});
  expect_tagged(region(R"(, "max_tokens": 3)"), {"aé!", "€!"}, {"abcd!", "abé!"});
  EXPECT_FALSE(after(compile(region(R"(, "max_tokens": 3)")), "ab").accept(tokens_of("é")[0]));
}

TEST(TagFormats, TheLegacyFormIsTriggeredTags) {
  const Constraint legacy = byte_compiler().structural_tag(
      R"({"structures": [{"begin": "<a>", "schema": {"type": "null"}, "end": "</a>"},
                         {"begin": "<ab>", "schema": null, "end": ";"}], "triggers": ["<a"]})");
  EXPECT_TRUE(accepts(legacy, "x<a>null</a>y<ab>[1];"));
  EXPECT_FALSE(accepts(legacy, "<a>1</a>"));
}

TEST(TagSchemas, AreClosedAndKeepTheirClosersOutOfStrings) {
  expect_tagged(call("a", R"({"properties": {"s": {"type": "string"}}})"),
                {R"(<f=a>{"s": "</g><\/f>"}</f>)"},
                {R"(<f=a>{"t": 1}</f>)", R"(<f=a>{"s": "</f>"}</f>)"});
  expect_tagged(styled("json", R"({"type": "string"})", R"(, "excludes": ["no"])"), {R"("on")"},
                {R"("a no")", R"("n\u006f")"});
  expect_tagged(styled("json", "true", R"(, "max_whitespace_cnt": 1)"), {"[ 1, 2\n]"}, {"[1,  2]"});
  EXPECT_THAT(compile(call("a", R"({"enum": ["x", "</f>"]})")).narrowings(),
              ElementsAre(FieldsAre("/format/content/json_schema", HasSubstr("marker"))));
}

TEST(ArgumentStyles, WriteOneCallEachInTheirOwnWay) {
  const std::string schema =
      R"({"properties": {"s": {"type": "string"}, "l": {"items": {"type": "integer"}}},
                                 "required": ["s", "l"]})";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"qwen_xml", "<parameter=s>\n\"\\\n</parameter>\n<parameter=l>\n[7]\n</parameter>"},
      {"minimax_xml", R"(<parameter name="s">"\</parameter><parameter name="l">[7]</parameter>)"},
      {"deepseek_xml", R"(<｜DSML｜parameter name="s" string="true">"\</｜DSML｜parameter>)"
                       R"(<｜DSML｜parameter name="l" string="false">[7]</｜DSML｜parameter>)"},
      {"deepseek_v4_1_xml",
       R"(<｜DSML｜ parameter name="s" string="true">"\</｜DSML｜ parameter>)"
       R"(<｜DSML｜ parameter name="l" string="false">[7]</｜DSML｜ parameter>)"},
      {"glm_xml",
       R"(<arg_key>s</arg_key> <arg_value>"\</arg_value><arg_key>l</arg_key><arg_value>[7]</arg_value>)"},
      {"kimi_k3_xml", R"(<|open|>argument key="s" type="string"<|sep|>"\<|close|>argument<|sep|>)"
                      R"(<|open|>argument key="l" type="array"<|sep|>[7]<|close|>argument<|sep|>)"},
      {"cohere_xml",
       R"(<cofl:value name="s" type="raw">"\</cofl:value><cofl:value name="l" type="list">)"
       R"(<cofl:value type="json">7</cofl:value></cofl:value>)"},
      {"minimax_m3_xml", R"(]<]minimax[>[<s>"\]<]minimax[>[</s>]<]minimax[>[<l>)"
                         R"(]<]minimax[>[<item>7]<]minimax[>[</item>]<]minimax[>[</l>)"},
      {"gemma", R"({s:<|"|>"\<|"|>,l:[7]})"},
      {"pythonic", R"(s="\"\\", l=[7])"}};
  for (const auto& [style, text] : cases) {
    Texts bad{"", text.substr(0, text.size() - 1)};
    for (const auto& [other, other_text] : cases) {
      if (other != style) bad.push_back(other_text);
    }
    expect_tagged(styled(style, schema), {text}, bad);
  }
}

TEST(ArgumentStyles, EnforceEveryKeyword) {
  const auto p = [](const std::string& key, const std::string& value) {
    return "<parameter=" + key + ">" + value + "</parameter>";
  };
  expect_tagged(
      styled(
          "qwen_xml",
          R"({"properties": {"a": {"type": "integer"}, "b": {"const": "x"}}, "required": ["a"]})",
          R"(, "any_order": true)"),
      {p("b", "x") + p("a", "1")},
      {p("b", "x"), p("a", "1") + p("a", "1"), p("a", "1") + p("b", "\"x\"")});
  expect_tagged(
      styled("qwen_xml",
             R"({"additionalProperties": {"type": "string", "minLength": 2, "maxLength": 2},
                                        "maxProperties": 2})"),
      {p("k", "ab") + p("l", "\nab\n"), p("k", "\n\na\n")},
      {p("k", "\na"), p("k", "a\n"), p("k", "ab") + p("k", "ab"),
       p("k", "ab") + p("l", "ab") + p("m", "ab")});
  expect_tagged(styled("qwen_xml", R"({"properties": {"a": {"type": "string", "pattern": "z$"}}})"),
                {p("a", "<z")}, {p("a", "</parameter>z")});
  expect_tagged(styled("gemma", R"({"uniqueItems": true, "type": "array"})"),
                {R"([<|"|>1<|"|>,1,{a:1},{a:2}])"},
                {"[{a:1},{a:1}]", R"([<|"|>a<|"|>,<|"|>a<|"|>])"});
  expect_tagged(styled("pythonic", "true"), {"", R"(a={"b": [None], "c": True}, d="\n'")"},
                {"a=true", "a=1, a=2", R"(a={"b": [], c=1})", R"(a=[], "b": 1)", R"(a="\q")"});
  expect_tagged(styled("minimax_m3_xml", "true"), {"]<]minimax[>[<k>v]<]minimax[>[</k>"},
                {"]<]minimax[>[<k>v]<]minimax[>[</l>"});
  expect_tagged(
      styled("kimi_k3_xml", R"({"properties": {"a&\"": {"type": "null"}}})"),
      {R"(<|open|>argument key="a&amp;&quot;" type="null"<|sep|>null<|close|>argument<|sep|>)"},
      {R"(<|open|>argument key="a&amp;&quot;" type="number"<|sep|>null<|close|>argument<|sep|>)"});
}

TEST(ArgumentStyles, CountTheWhitespaceOfTheirJsonToo) {
  Tokens tokens = byte_tokens();
  tokens.emplace_back("  ");
  const Vocabulary vocabulary(tokens, {kEndToken});
  const Constraint constraint =
      compile(styled("qwen_xml", R"({"additionalProperties": {"type": "array"}})",
                     R"(, "max_whitespace_cnt": 1)"),
              Compiler(vocabulary));
  Matcher matcher = after(constraint, "<parameter=a>[");
  EXPECT_LT(allowed_tokens(matcher, vocabulary).back(), vocabulary.size() - 1);
}

TEST(ArgumentStyles, AllowNothingThatTheirParsersWouldMisread) {
  const auto with = [](const std::string& value) {
    return styled("qwen_xml", R"({"properties": {"a": )" + value + "}}");
  };
  const auto p = [](const std::string& value) { return "<parameter=a>" + value + "</parameter>"; };
  expect_tagged(with(R"({"type": "boolean"})"), {p("true"), p("\ntrue\n")},
                {p(" true"), p("true\n\n")});
  expect_tagged(with(R"({"type": ["string", "null"]})"), {p("1"), p("[")}, {p("<function=g>")});
  const std::string large =
      with(R"({"type": ["string", "integer", "array"], "minimum": 10, "minItems": 1})");
  expect_tagged(large, {p("10"), p("1a"), p("[1]")}, {p("1"), p(" +1"), p("[]")});
  EXPECT_THAT(compile(large).narrowings(), ElementsAre(FieldsAre("/format/json_schema/properties/a",
                                                                 HasSubstr("another type"))));
  EXPECT_THAT(compile(with(R"({"type": ["string", "integer", "array", "object"]})")).narrowings(),
              IsEmpty());
}

class ControlTokens : public ::testing::Test {
 protected:
  static constexpr TokenId kOpen = 257;
  static constexpr TokenId kCall = 258;
  static constexpr TokenId kWord = 259;

  static Vocabulary make_vocabulary() {
    Tokens tokens = byte_tokens();
    tokens.insert(tokens.end(), {"<o>", "<call>", "word"});
    return {tokens, {kEndToken, kCall}, {{kOpen, "<o>"}}};
  }

  Vocabulary vocabulary = make_vocabulary();
  Compiler compiler{vocabulary};
};

TEST_F(ControlTokens, AreWhatAMarkerNamesAndNoTextSpellsTheirTrigger) {
  const Constraint constraint = compile(
      R"({"triggers": ["<o>"], "tags": [{"begin": "<o>a", "content": {"json_schema": true}, "end": ";"}]})",
      compiler);
  Matcher spelled = after(constraint, "<o");
  EXPECT_THAT(spelled.explain(tokens_of(">")[0]).value_or(Rejection{}).message,
              HasSubstr("marker"));
  EXPECT_TRUE(spelled.accept(kOpen));
  EXPECT_EQ(spelled.forced_bytes(), "a");
  for (const TokenId token : tokens_of("a\"")) ASSERT_TRUE(spelled.accept(token));
  EXPECT_FALSE(spelled.accept(kOpen));
  EXPECT_EQ(compile(R"({"value": "a<o>b"})", compiler).matcher().forced_bytes(), "a<o>b");
}

TEST_F(ControlTokens, AnEndTokenMayCloseATagWhereTheOutputCanEnd) {
  const Constraint constraint =
      compile(R"({"begin": "<o>", "content": {"value": "x"}, "end": "<call>"})", compiler);
  EXPECT_EQ(constraint.min_tokens(), 3);
  Matcher matcher = constraint.matcher(3);
  ASSERT_EQ(matcher.validate(std::vector{kOpen, tokens_of("x")[0], kEndToken}), 2);
  for (const TokenId token : {kOpen, tokens_of("x")[0]}) ASSERT_TRUE(matcher.accept(token));
  EXPECT_THAT(allowed_tokens(matcher, vocabulary), ElementsAre(kCall));
  EXPECT_TRUE(matcher.accept(kCall) && matcher.finished());
  EXPECT_THAT(matcher.spans(), ElementsAre(FieldsAre("<o>", 0, 3, 4, 10, true)));
  matcher.rollback(1);
  EXPECT_FALSE(matcher.can_finish());
  EXPECT_EQ(refusal([&] { compile(R"({"value": "<call>more"})", compiler); }),
            "unsupported #/format");
}

TEST_F(ControlTokens, AndOthersCanBeMatchedWhole) {
  const Constraint constraint = compile(
      R"({"begin": {"type": "token", "token": "word"}, "content": {"type": "any_tokens", "exclude_tokens": [98]},
          "end": {"type": "token", "token": 257}})",
      compiler);
  const auto takes = [&](std::vector<TokenId> tokens) {
    tokens.push_back(kEndToken);
    return constraint.matcher().validate(tokens) == tokens.size();
  };
  EXPECT_TRUE(takes({kWord, kWord, 99, kOpen}));
  EXPECT_FALSE(takes({kWord, 98, kOpen}));
  EXPECT_FALSE(takes({kWord, kOpen, kOpen}));
  EXPECT_FALSE(takes({kWord, tokens_of("é")[0], kOpen}));
  EXPECT_EQ(constraint.matcher().validate(tokens_of("word")), 0);
}

TEST(TagSpans, SayWhereEachTagIsAndFollowRollbacks) {
  Matcher matcher = after(compile(calls()), "Hi <f=a>12</f> <f=b>");
  EXPECT_THAT(matcher.spans(), ElementsAre(FieldsAre("<f=a>", 3, 8, 10, 14, true),
                                           FieldsAre("<f=b>", 15, 20, 20, 20, false)));
  const Matcher fork = matcher.fork();
  matcher.rollback(10);
  EXPECT_THAT(matcher.spans(), ElementsAre(FieldsAre("<f=a>", 3, 8, 10, 10, false)));
  EXPECT_EQ(fork.spans().size(), 2);
  EXPECT_THAT(after(byte_compiler().json_schema("true"), "[").spans(), IsEmpty());
}

TEST(TagRejections, PointIntoAValueOrListTheMarkers) {
  const Constraint constraint = compile(calls());
  EXPECT_THAT(constraint.explain("<f=c>").value_or(Rejection{}),
              FieldsAre(3, "", "`<f=a>` or `<f=b>`", HasSubstr("found `c`")));
  const Constraint list = compile(call("a", R"({"items": {"type": "null"}})"));
  EXPECT_THAT(list.explain("<f=a>[null,1]</f>").value_or(Rejection{}),
              FieldsAre(11, "/1", "`null`", HasSubstr("byte 11")));
}

TEST(TagErrors, HaveTheirPointer) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {R"({"type": "txt"})", "invalid #/format/type"},
      {R"({"type": "const_string"})", "invalid #/format"},
      {R"({"type": "or", "elements": []})", "invalid #/format/elements"},
      {R"({"elements": [{"value": "a"}, {"pattern": "("}]})", "invalid #/format/elements/1"},
      {R"({"type": "any_text", "max_chars": -2})", "invalid #/format/max_chars"},
      {R"({"type": "repeat", "min": 2, "max": 1, "content": {"value": "a"}})",
       "invalid #/format/max"},
      {R"({"type": "token", "token": "<none>"})", "invalid #/format/token"},
      {R"({"triggers": ["<g"], "tags": [)" + call("a") + "]}", "invalid #/format/tags/0/begin"},
      {styled("yaml", "true"), "invalid #/format/style"},
      {call("a", R"({"properties": {"x": {"type": 1}}})"),
       "invalid #/format/content/json_schema/properties/x/type"},
      {styled("glm_xml", R"({"type": "array"})"), "unsatisfiable #/format/json_schema"},
      {R"({"type": "grammar", "grammar": "root ::= \"a\" b"})", "invalid #/format"},
      {R"({"type": "repeat", "min": 900000, "max": -1, "content": {"value": "a"}})",
       "limit #/format"}};
  for (const auto& [format, expected] : cases)
    EXPECT_EQ(refusal([&, &text = format] { compile(text); }), expected) << format;

  std::string deep = R"({"value": "a"})";
  for (int i = 0; i < 100; ++i) deep.insert(0, R"({"type": "star", "content": )").append("}");
  EXPECT_THAT(refusal([&] { compile(deep); }), HasSubstr("limit #/format/content/content"));
}

TEST(TagCache, CompilesOnlyTheToolThatIsNew) {
  const Compiler compiler(byte_vocabulary());
  const auto hundred_tools = [&](int last) {
    std::string tags = call("last", R"({"const": )" + std::to_string(last) + "}");
    for (int i = 0; i < 99; ++i)
      tags += ", " + call(std::to_string(i), R"({"const": )" + std::to_string(i) + "}");
    compile(R"({"triggers": ["<f="], "tags": [)" + tags + "]}", compiler);
    return compiler.cache_stats().misses;
  };
  const std::size_t first = hundred_tools(100);
  EXPECT_EQ(hundred_tools(101) - first, 2);  // The tag, and that tool.
}

TEST(TagBudgets, HoldAmongMoreReadingsThanAreKept) {
  const Constraint constraint = compile(
      R"({"elements": [{"type": "repeat", "min": 400, "max": 400, "content": {"pattern": "a+"}}, {"value": "."}]})");
  Matcher matcher = constraint.matcher(420);
  std::size_t length = 0;
  while (matcher.accept(tokens_of("a")[0])) ++length;
  EXPECT_EQ(length, 418);
  EXPECT_EQ(matcher.validate(std::vector{tokens_of(".")[0], kEndToken}), 2);
}

}  // namespace
}  // namespace maskwright::test
