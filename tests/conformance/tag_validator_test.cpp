// The masks give only valid samples, so this is where the recogniser has to say no.
#include "conformance/validator/tag_validator.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

namespace maskwright::conformance {
namespace {

using Texts = std::vector<std::string>;

Judgement judge(const std::string& format, const std::string& text) {
  return TagValidator(R"({"type": "structural_tag", "format": )" + format + "}").judge(text);
}

void expect_tagged(const std::string& format, const Texts& valid, const Texts& invalid) {
  SCOPED_TRACE(format);
  for (const std::string& text : valid) {
    EXPECT_EQ(to_string(judge(format, text).verdict), "valid") << text;
  }
  for (const std::string& text : invalid) {
    EXPECT_EQ(to_string(judge(format, text).verdict), "invalid") << text;
  }
}

/// `n` is a required integer, `s` a short string, and `l` a list of booleans.
std::string arguments(const std::string& style) {
  return R"({"type": "json_schema", "style": ")" + style + R"(", "json_schema": {"required": ["n"],
      "properties": {"n": {"type": "integer"}, "s": {"type": "string", "maxLength": 2},
                     "l": {"type": "array", "items": {"type": "boolean"}}}}})";
}

TEST(TagValidator, ReadsTerminalsAndTheirCombinations) {
  expect_tagged(R"({"type": "regex", "pattern": "a.|b"})", {"a\n", "aé", "b"},
                {"a", "ab ", "a\xC3"});
  expect_tagged(R"({"type": "any_text", "excludes": ["ab"], "max_chars": 2})", {"", "éa"},
                {"ab", "aaa"});
  expect_tagged(R"({"type": "repeat", "min": 2, "max": 3, "content": {"type": "or", "elements":
             [{"value": "a"}, {"type": "const_string", "value": "aab"}]}})",
                {"aa", "aaba", "aaaab"}, {"a", "aab", "aaaa"});
  expect_tagged(R"({"type": "plus", "content": {"type": "star", "content": {"value": "a"}}})",
                {"", "aaa"}, {"ab"});
  expect_tagged(R"({"elements": [{"json_schema": {"maximum": 12}}, {"type": "optional", "content":
             {"value": "3"}}]})",
                {"12", "123", R"("\"]"3)", R"([{"a": "]"}])"}, {"133", " 1", "[1", "1233"});
  expect_tagged(R"({"json_schema": true, "excludes": ["<"]})", {R"({"a": ">"})"},
                {R"({"<": 1})", R"(["\u003c"])"});
}

TEST(TagValidator, KeepsFreeTextFromHoldingTheEndOfItsTag) {
  expect_tagged(R"({"begin": "<", "content": {"type": "any_text"}, "end": [">", "]]"]})",
                {"<a]b>", "<]]"}, {"<a>b>", "<]]>", "<a"});
}

TEST(TagValidator, HoldsATriggerToItsTags) {
  const std::string tags = R"("triggers": ["<f"], "excludes": ["!"],
      "tags": [{"begin": "<f=a>", "content": {"json_schema": {"const": 1}}, "end": "</f>"}]})";
  const std::string call = "<f=a>1</f>";
  expect_tagged("{" + tags, {"", "x<", "x" + call + "y" + call}, {"x<f", "<f=a>2</f>", call + "!"});
  expect_tagged(R"({"at_least_one": true, )" + tags, {call + "y"}, {"", "x" + call});
  expect_tagged(R"({"stop_after_first": true, )" + tags, {"x", "x" + call}, {call + "y"});
  expect_tagged(R"({"type": "dispatch", "rules": [["#", {"value": "1"}]], "loop": false})",
                {"a", "a#1"}, {"a#", "#1a"});
  expect_tagged(
      R"({"separator": ",", "tags": [{"begin": "<", "content": {"value": ""}, "end": ">"}]})",
      {"", "<>,<>"}, {"<><>", "<>,", " <>"});
}

TEST(TagValidator, ReadsAGrammarBetweenOtherFormats) {
  expect_tagged(
      R"({"begin": "<", "content": {"grammar": "root ::= (\"<\" root \">\")*"}, "end": ">"})",
      {"<>", "<<<>><>>"}, {"<", "<<>", "<>>", "<a>"});
  expect_tagged(R"({"elements": [{"type": "any_text"}, {"grammar": "start: /[0-9]{2}/"}]})",
                {"12", "é123"}, {"1", "12a"});
}

TEST(TagValidator, LetsAGrammarEndBeforeTextThatWouldExtendItsLastTerminal) {
  expect_tagged(R"({"elements": [{"grammar": "start: WORD WORD\nWORD: /[a-z]+/\n%ignore \" \""},
                          {"value": "end"}]})",
                {"a bend", "a bendend"}, {"abend", "a end"});
}

TEST(TagValidator, ReadsTheLegacyForm) {
  TagValidator legacy(R"({"type": "structural_tag", "triggers": ["<"],
                          "structures": [{"begin": "<a>", "schema": {"type": "null"}, "end": ";"}]})");
  EXPECT_EQ(legacy.judge("x<a>null;y").verdict, Verdict::kValid);
  EXPECT_EQ(legacy.judge("x<a>1;y").reason,
            "from byte 4, under the schema of #/structures/0: the value at # fails #/type");
}

TEST(TagValidator, RespellsFlatStyles) {
  const std::string n = "<parameter=n>\n7\n</parameter>\n";
  expect_tagged(arguments("qwen_xml"),
                {n, n + "<parameter=s>\n12\n</parameter><parameter=l>[true]</parameter>"},
                {"", n + n, n + "<parameter=s> 12</parameter>", n + "<parameter=l>[1]</parameter>",
                 R"(<parameter=n>7,"s":""</parameter>)", "<parameter=n>7"});
  expect_tagged(arguments("minimax_xml"), {R"(<parameter name="n">7</parameter>)"},
                {R"(<parameter name="n">"7"</parameter>)"});
  expect_tagged(arguments("glm_xml"), {"<arg_key>n</arg_key>\n<arg_value>7</arg_value>"},
                {"<arg_key>n</arg_key>7</arg_value>"});
  expect_tagged(arguments("deepseek_xml"),
                {R"(<｜DSML｜parameter name="n" string="false">7</｜DSML｜parameter>)"},
                {R"(<｜DSML｜parameter name="n" string="true">7</｜DSML｜parameter>)"});
  expect_tagged(arguments("deepseek_v4_1_xml"),
                {R"(<｜DSML｜ parameter name="n" string="false">7</｜DSML｜ parameter>)"},
                {R"(<｜DSML｜parameter name="n" string="false">7</｜DSML｜parameter>)"});
  expect_tagged(
      R"({"style": "kimi_k3_xml", "json_schema": {"required": ["a&\""]}})",
      {R"(<|open|>argument key="a&amp;&quot;" type="null"<|sep|>null<|close|>argument<|sep|>)"},
      {R"(<|open|>argument key="a&amp;&quot;" type="array"<|sep|>1<|close|>argument<|sep|>)"});
}

TEST(TagValidator, RespellsStylesThatNest) {
  const auto cohere = [](const std::string& items) {
    return R"(<cofl:value name="n" type="json">7</cofl:value><cofl:value name="l" type="list">)" +
           items + "</cofl:value>";
  };
  expect_tagged(arguments("cohere_xml"),
                {cohere(""), cohere(R"(<cofl:value type="json">true</cofl:value>)")},
                {cohere("[]"), cohere(R"(<cofl:value type="raw">true</cofl:value>)"),
                 cohere(R"(<cofl:value name="a" type="json">true</cofl:value>)")});
  const auto m3 = [](const std::string& key, const std::string& value) {
    return "]<]minimax[>[<" + key + ">" + value + "]<]minimax[>[</" + key + ">";
  };
  expect_tagged(arguments("minimax_m3_xml"),
                {m3("n", "7") + m3("l", m3("item", "true") + m3("item", "false"))},
                {m3("n", "7") + m3("l", m3("a", "true")), "]<]minimax[>[<n>7]<]minimax[>[</m>"});
  expect_tagged(arguments("gemma"), {R"({n:7, s:<|"|>}"<|"|>,l:[true,false],o:{}})"},
                {R"({"n":7})", R"({n:7,s:"a"})", "{n:7,}", "{n:7"});
  expect_tagged(arguments("pythonic"), {R"x(n=7, s="\")",l=[True, False], o={})x"},
                {"n=7,", "n=7, l=[true]", "n=7, s='a'", R"(n="7")"});
}

TEST(TagValidator, SaysWhatItCannotJudgeUnlessAnotherReadingFits) {
  for (const std::string part :
       {R"({"type": "any_tokens"})", R"({"pattern": "(?!b)a"})", R"({"grammar": "root ::= <[7]>"})",
        R"({"grammar": "root ::= ("})",
        R"({"begin": {"token": 1}, "content": {"value": ""}, "end": ""})"}) {
    const std::string format = R"({"type": "or", "elements": [{"value": "b"}, )" + part + "]}";
    EXPECT_EQ(judge(format, "b").verdict, Verdict::kValid);
    EXPECT_EQ(judge(format, "a").verdict, Verdict::kCannotJudge);
    EXPECT_THAT(judge(format, "a").reason, testing::HasSubstr("#/format/elements/1"));
  }
  std::string ambiguous;
  for (char key = 'a'; key < 'm'; ++key) {
    ambiguous += std::string("<parameter=") + key + ">1</parameter>";
  }
  EXPECT_EQ(judge(R"({"type": "qwen_xml_parameter",
                      "json_schema": {"additionalProperties": {"const": "1"}}})",
                  ambiguous)
                .verdict,
            Verdict::kCannotJudge);
}

}  // namespace
}  // namespace maskwright::conformance
