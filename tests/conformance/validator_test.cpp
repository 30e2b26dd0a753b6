#include "conformance/validator/validator.h"

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "grammar/json/text.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

using Texts = std::vector<std::string>;

struct Verdicts {
  Texts valid;
  Texts invalid;
  Texts unjudged;
};

void expect(const std::string& schema, const Verdicts& verdicts,
            const SchemaOptions& options = {}) {
  Validator validator(schema, options);
  const auto expect_all = [&](const Texts& documents, Verdict wanted) {
    for (const std::string& document : documents) {
      const Judgement judgement = validator.judge(document);
      EXPECT_EQ(to_string(judgement.verdict), to_string(wanted))
          << schema << " on " << document << ": " << judgement.reason;
    }
  };
  expect_all(verdicts.valid, Verdict::kValid);
  expect_all(verdicts.invalid, Verdict::kInvalid);
  expect_all(verdicts.unjudged, Verdict::kCannotJudge);
}

void expect_strings(const std::string& keyword, const std::string& value, Verdicts verdicts) {
  for (Texts* texts : {&verdicts.valid, &verdicts.invalid, &verdicts.unjudged}) {
    for (std::string& text : *texts) text = grammar::json_string(text);
  }
  expect("{" + grammar::json_string(keyword) + ":" + grammar::json_string(value) + "}", verdicts);
}

TEST(Validator, TakesOnlyStrictJson) {
  expect("true", {.valid = {"1e308", "1e-999", R"([{"a":1},{"a":1}])"},
                  .invalid = {"", "1e309", "NaN", "[1,]", "1 2", "\"\xFF\"", R"("\ud800")",
                              "\xEF\xBB\xBF[]", std::string("1\0", 2), R"([{"a":1,"\u0061":1}])"},
                  .unjudged = {std::string(5000, '[') + std::string(5000, ']')}});
  EXPECT_THROW(Validator("{"), ConstraintError);
}

TEST(Validator, NamesTheValueAndTheKeyword) {
  Validator validator(R"({"properties":{"a/b":{"items":{"maximum":1}}}})");
  EXPECT_EQ(validator.judge(R"({"a/b":[1,2]})").reason,
            "the value at #/a~1b/1 fails #/properties/a~1b/items/maximum");
}

TEST(Validator, ComparesNumbersExactly) {
  expect(R"({"multipleOf":0.01})", {{"19.99", "0", "-1e308", "1e-2"}, {"0.001", "1e-999"}});
  expect(R"({"multipleOf":1024})", {{"1e10", "2048"}, {"1e9", "2049"}});
  expect(R"({"multipleOf":123456789012345678901})", {{"246913578024691357802"}, {"1e300"}});
  expect(R"({"maximum":9007199254740992})", {{"9007199254740992.0"}, {"9007199254740993"}});
  expect(R"({"exclusiveMinimum":-0.5})", {{"-0.49", "-0.0", "1e-400"}, {"-5e-1", "-0.51", "-10"}});
  expect(R"({"uniqueItems":true})",
         {{"[1,true]", "[[1,2],[2,1]]"}, {"[100,1e2]", R"([{"a":0,"b":1},{"b":1.0,"a":-0}])"}});
}

TEST(Validator, FollowsEachDialect) {
  const auto in = [](Dialect dialect) { return SchemaOptions{.default_dialect = dialect}; };
  const std::string siblings = R"({"$ref":"#/definitions/a","maximum":1,"definitions":{"a":{}}})";
  expect(siblings, {.valid = {"2"}}, in(Dialect::kDraft7));
  expect(siblings, {.invalid = {"2"}}, in(Dialect::kDraft2019));
  expect(R"({"const":1})", {.valid = {"2"}}, in(Dialect::kDraft4));
  expect(R"({"if":true,"then":false})", {.valid = {"2"}}, in(Dialect::kDraft6));
  expect(R"({"prefixItems":[false]})", {.valid = {"[1]"}}, in(Dialect::kDraft2019));
  expect(R"({"type":"integer"})", {{"1"}, {"1.0"}}, in(Dialect::kDraft4));
  expect(R"({"type":"integer"})", {{"1.0"}, {"1.5"}}, in(Dialect::kDraft6));
  expect(R"({"type":"string","nullable":true})", {{"null"}, {"1"}}, in(Dialect::kOpenApi30));
  expect(R"({"type":"string","nullable":true})", {.invalid = {"null"}});
  const std::string contains = R"({"contains":{"const":1},"unevaluatedItems":false})";
  expect(contains, {{"[1]"}, {"[1,2]"}});
  expect(contains, {.invalid = {"[1]"}}, in(Dialect::kDraft2019));
}

TEST(Validator, ReadsOlderFormsInEveryDialect) {
  expect(R"({"items":[{"const":1}],"additionalItems":false})", {{"[1]"}, {"[2]", "[1,1]"}});
  expect(R"({"minimum":1,"exclusiveMinimum":true})", {{"2"}, {"1"}});
  expect(R"({"dependencies":{"a":["b"]}})", {{R"({"b":1})"}, {R"({"a":1})"}});
}

TEST(Validator, CombinesSchemas) {
  expect(R"({"oneOf":[{"minimum":2},{"multipleOf":2}]})", {{"3", "0"}, {"4", "1"}});
  expect(R"({"contains":{"const":1},"minContains":2,"maxContains":2})",
         {{"[1,2,1]"}, {"[1]", "[1,1,1]"}});
  expect(R"({"propertyNames":{"maxLength":1}})", {{R"({"😀":1})"}, {R"({"ab":1})"}});
  expect(R"({"anyOf":[{"properties":{"a":{"const":1}}},true],"unevaluatedProperties":false})",
         {{R"({"a":1})"}, {R"({"a":2})", R"({"b":1})"}});
  expect(R"({"allOf":[{"properties":{"a":true}}],"additionalProperties":false})",
         {{"{}"}, {R"({"a":1})"}});
}

TEST(Validator, ResolvesReferences) {
  expect(R"({"$id":"http://x/a/b","$ref":"../c#/$defs/d~1%25"})", {{"1"}, {"2"}},
         {.resources = {{"http://x/c", R"({"$defs":{"d/%":{"const":1}}})"}}});
  expect(R"({"$ref":"http://json-schema.org/draft-06/schema#"})",
         {{R"({"minLength":1})"}, {R"({"minLength":-1})"}});
  expect(R"({"$ref":"https://json-schema.org/draft/2019-09/schema"})",
         {{R"({"items":{"minLength":1}})"}, {R"({"items":{"minLength":-1}})"}});
  expect(R"({"$ref":"https://json-schema.org/draft/2020-12/schema"})",
         {{R"({"items":{"minLength":1}})"}, {R"({"items":{"minLength":-1}})"}});
}

TEST(Validator, DoubtsOnlyWhereItMatters) {
  expect(R"re({"pattern":"(?=a)","maxLength":1})re", {{"1"}, {R"("ab")"}, {R"("a")"}});
  expect(R"re({"anyOf":[{"pattern":"(?=a)"},{"const":"a"}]})re", {{R"("a")"}, {}, {R"("b")"}});
  expect(R"re({"oneOf":[{"pattern":"(?=a)"},{"const":"a"}]})re", {.unjudged = {R"("a")"}});
  expect(R"re({"not":{"pattern":"(?=a)"}})re", {{}, {"1"}, {R"("a")"}});
  expect(R"re({"contains":{"pattern":"(?=a)"}})re", {{R"(["a",1])"}, {"[]"}, {R"(["a"])"}});
  expect(R"re({"patternProperties":{"(?=a)":true},"additionalProperties":false})re",
         {{"{}"}, {}, {R"({"a":1})"}});
  for (const char* schema :
       {R"({"$ref":"#"})", R"({"$ref":"#/a"})", R"({"$ref":"other"})", "3", R"({"minimum":"1"})",
        R"({"type":"real"})", R"({"$schema":"http://json-schema.org/draft-03/schema#"})"}) {
    expect(schema, {.unjudged = {"1"}});
  }
}

TEST(Validator, GivesUpOnVeryLongChainsOfReferences) {
  std::string schema = R"({"$ref":"#/0")";
  for (int i = 0; i < 3000; ++i) {
    schema += ",\"" + std::to_string(i) + R"(":{"$ref":"#/)" + std::to_string(i + 1) + "\"}";
  }
  expect(schema + R"(,"3000":true})", {.unjudged = {"1"}});
}

TEST(Validator, GivesPatternsTheirEcmaMeaning) {
  expect_strings("pattern", "^.$", {{"😀", "\t"}, {"\r", "\u2028", "a\n"}});
  expect_strings("pattern", R"(^\s[\S]$)", {{"\u00A0é", "\uFEFF\u200B"}, {"  ", "\v\u3000"}});
  expect_strings("pattern", R"(^\u00e9\ud83d\ude00\u{41}\cJ$)", {{"é😀A\n"}, {"é"}});
  expect_strings("pattern", R"(^[\w-.]+$)", {{"a-."}, {",", "é"}});
  expect_strings("pattern", "^[[:alpha:]]$", {{"b"}, {":]"}});
  expect_strings("pattern", "^[^]a{,2}$|[]", {{"\naa"}, {"\na{,2}"}});
  expect_strings("pattern", R"(\B)", {{"ab"}, {"aéa"}});
  expect_strings("pattern", R"(^(?<x>\p{Script=Greek})$)", {{"α"}, {"a"}, {"\U0005FFFF"}});
  for (const char* pattern :
       {R"((a)\1)", "(?<!a)", "a*+", "[a-z&&[^b]]", "a)(", "a{1001}", "a{01}", R"(\ud83d)", "[a"}) {
    expect_strings("pattern", pattern, {.unjudged = {"a"}});
  }
}

TEST(Validator, ReadsOtherDialectsOfPatterns) {
  expect_strings("pattern", R"((?i)\Aok(?-i:a)\z)", {{"Oka"}, {"okA", "oka\n"}, {"o\u212Aa"}});
  expect_strings("pattern", "(?sx) ^a . [ ] $ # note", {{"a\n "}, {"a\n"}});
  expect_strings("pattern", "(?m)^b$", {{"a\nb\nc"}, {"ab"}});
  expect_strings("pattern", R"(^[^]]\pL\p{Han}\101\x{42}$)", {{"aé雪AB"}, {"]é雪AB"}});
  expect_strings("pattern", R"(^a{1, 2}(?#note)[[:^digit:]5]$)", {{"aab", "a5"}, {"a1"}});
  expect_strings("pattern", R"((?u)^\w$)", {{"a"}, {"-"}, {"é"}});
}

TEST(Validator, ReadsTheSlipsOfGenerators) {
  expect(R"({"type":"DICT","properties":{"a":{"type":"int","required":true},"b":[]},"enum":null})",
         {{R"({"a":1,"b":2})"}, {"{}", R"({"a":1.5})", "[]"}});
  expect(R"({"properties":[],"required":{},"additionalProperties":false})",
         {{"{}"}, {R"({"a":1})"}});
  expect(R"({"items":{"$ref":"#/$defs/a/b","$defs":{"a/b":{"const":1}}}})", {{"[1]"}, {"[2]"}});
  expect(R"({"$ref":"#/$defs/a","items":{"$defs":{"a":{"const":1}}}})", {{"1"}, {"2"}});
  for (
      const char* schema :
      {R"({"type":null})", R"({"required":true})",
       R"({"$ref":"#/$defs/a","items":{"$defs":{"a":true}},"not":{"$defs":{"a":false},"not":{}}})"})
    expect(schema, {.unjudged = {"{}"}});
}

TEST(Validator, ChecksFormats) {
  const auto format = [](const char* name, const Verdicts& verdicts) {
    expect_strings("format", name, verdicts);
  };
  format("date", {{"2000-02-29"}, {"1900-02-29", "2001-04-31", "2001-13-01", "2001-1-01"}});
  format("time", {{"10:00:00.5z", "00:59:60+01:00"}, {"10:00:00", "10:00:60Z", "24:00:00Z"}});
  format("date-time", {{"2000-01-01T00:00:00-01:30"}, {"2000-01-01 00:00:00Z"}});
  format("duration", {{"P1Y2MT3S", "P2W"}, {"P", "P1DT", "P1Y1W", "PT1D"}});
  format("email", {{"a.b@c", R"("a\"@"@[1.2.3.4])"}, {"a..b@c", "a@-c", "@c", R"("a\"@c)"}});
  format("email", {{std::string(64, 'a') + "@" + std::string(63, 'b')},
                   {std::string(65, 'a') + "@b", "a@" + std::string(64, 'b')}});
  format("idn-email", {{"a@b"}, {"a"}, {"é@b"}});
  format("hostname", {{"a-b.c"}, {"", "a_b", std::string(64, 'a')}, {"xn--a"}});
  format("ipv4", {{"0.10.200.255"}, {"1.2.3", "01.2.3.4", "1.2.3.256"}});
  format("ipv6", {{"::", "1::1.2.3.4", "1:2:3:4:5:6:7::"}, {":::", "1::2::3", "1.2.3.4::"}});
  format("uri", {{"a:", "a://u:p@[::1]:8/%41?b?#c"}, {"/a", "a:%4", "a://h:x", "a:é", "a:##"}});
  format("uri-reference", {{"", "a/b:c"}, {"1:b", "a b"}});
  format("iri", {{"a:é?\uE000"}, {"a:\uE000", "é"}});
  format("uri-template", {{"a{+b.c:12,d*}"}, {"{}", "{a", "}", "{a:0}"}});
  format("uuid", {{"01234567-89ab-CDEF-0123-456789abcdef"}, {"0123456789abcdef"}});
  format("json-pointer", {{"", "/a~0/"}, {"a", "/~2"}});
  format("relative-json-pointer", {{"0#", "12/a"}, {"01", "#"}});
  format("regex", {{"(a|b)+"}, {"(a"}, {"(?=a)"}});
  format("colour", {.valid = {"any"}});
  expect(R"({"format":"date"})", {.valid = {R"("x")"}}, {.assert_formats = false});
}

}  // namespace
}  // namespace maskwright::conformance
