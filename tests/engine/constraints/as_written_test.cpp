// Schemas as people and generators write them: slips, forms with many rules, and limits that
// validators have.
#include <gmock/gmock.h>

#include "conformance/validator/validator.h"
#include "tests/engine/constraints/byte_compiler.h"
#include "tests/grammar/random_form.h"

namespace maskwright::test {
namespace {

using conformance::Validator;
using conformance::Verdict;
using testing::ElementsAre;
using testing::IsEmpty;
using testing::UnorderedElementsAre;

Texts warned_at(const Constraint& constraint) {
  Texts pointers;
  for (const Warning& warning : constraint.warnings()) pointers.push_back(warning.pointer);
  return pointers;
}

Texts warned_at(const std::string& schema) {
  return warned_at(byte_compiler().json_schema(schema));
}

TEST(Slips, AreRepairedAndReported) {
  const std::string schema = R"({"type":"DICT","enum":null,"properties":{
      "a":{"type":["int",null],"required":true},
      "b":{"properties":[],"required":false,"additionalProperties":false},
      "c":{"$ref":"#/$defs/x/y","$defs":{"x/y":{"const":1}}}}})";
  expect_language(schema, {R"({"a":null,"b":{},"c":1})"},
                  {"{}", "[]", R"({"a":1.5})", R"({"a":1,"b":{"x":1}})", R"({"a":1,"c":2})"});
  EXPECT_THAT(warned_at(schema),
              UnorderedElementsAre("/type", "/enum", "/properties/a/type/0", "/properties/a/type/1",
                                   "/properties/a/required", "/properties/b/properties",
                                   "/properties/b/required", "/properties/c/$ref"));
}

TEST(Slips, LeaveEachPastedModelItsOwnDefinitions) {
  expect_language(R"({"prefixItems":[{"$ref":"#/$defs/n","$defs":{"n":{"const":1}}},
                                     {"$ref":"#/$defs/n","$defs":{"n":{"const":2}}}]})",
                  {"[1,2]"}, {"[1,1]", "[2,2]"});
}

TEST(Slips, AreRefusedIfAmbiguous) {
  for (const auto& [schema, pointer] : std::vector<std::pair<std::string, std::string>>{
           {R"({"type":null})", "/type"},
           {R"({"type":"date"})", "/type"},
           {R"({"required":true})", "/required"},
           {R"({"properties":{"properties":{"items":{"required":true}}}})", "/items/required"},
           {R"({"properties":["a"]})", "/properties"},
           {R"({"$ref":"#/$defs/a/b/c","$defs":{"a/b":{"c":{}},"a":{"b/c":false}}})", "/$ref"},
           {R"({"$ref":"#/$defs/a","anyOf":[{"$defs":{"a":{}}},{"$defs":{"a":false}}]})", "/$ref"}})
    EXPECT_THAT(refusal(schema),
                AllOf(testing::StartsWith("invalid"), testing::HasSubstr(pointer)));
  expect_language(R"({"const":null,"type":null,"enum":null})", {"null"}, {"1"});
}

TEST(Warnings, NameWhatHasNoEffect) {
  EXPECT_THAT(warned_at(R"({"format":"uuid4","minlength":1,"pattern":"a{,2}"})"),
              UnorderedElementsAre("/format", "/minlength", "/pattern"));
  EXPECT_THAT(warned_at(R"({"type":"integer","format":"int64","x-type":1})"), IsEmpty());
}

TEST(Warnings, NamePropertiesThatCanNeverBeWritten) {
  EXPECT_THAT(warned_at(R"({"properties":{"a":{"type":"string","enum":[1]},"b":false,"c":{}}})"),
              ElementsAre("/properties/a"));
  EXPECT_THAT(warned_at(R"({"allOf":[{"properties":{"a":{}},"additionalProperties":false},
                                     {"properties":{"b":{}}}]})"),
              ElementsAre("/allOf/1/properties/b"));
  EXPECT_THAT(warned_at(R"({"properties":{"a":{},"b":{}},"not":{"required":["a","b"]}})"),
              IsEmpty());
}

TEST(Warnings, ComeFromTagsAndGrammars) {
  EXPECT_THAT(warned_at(byte_compiler().structural_tag(R"({"type":"structural_tag","format":
                  {"type":"json_schema","json_schema":{"type":"STRING"}}})")),
              ElementsAre("/format/json_schema/type"));
  const Constraint grammar = byte_compiler().grammar(R"(start: %json {"type":"STRING"})");
  ASSERT_EQ(grammar.warnings().size(), 1);
  EXPECT_THAT(grammar.warnings()[0].reason, testing::ContainsRegex("^line 1, .*#/type"));
}

TEST(IgnoredCase, NeverLetsADisputedLetterFailAPattern) {
  expect_language(R"({"not":{"pattern":"(?i)^ok$"}})", {R"("no")"}, {R"("OK")", "\"o\u212A\""});
  expect_language(R"({"patternProperties":{"(?i)^k$":false}})", {R"({"a":1})"}, {"{\"\u212A\":1}"});
}

TEST(Emails, KeepToTheirLengths) {
  const auto email = [](const std::string& local, const std::string& host) {
    return '"' + local + "@" + host + '"';
  };
  const auto quoted = [](std::size_t size) { return "\\\"" + std::string(size - 2, '@') + "\\\""; };
  const std::string label(63, 'b');
  expect_language(
      R"({"format":"email"})", {email(std::string(64, 'a'), label + ".c"), email(quoted(64), "c")},
      {email(std::string(65, 'a'), "c"), email(quoted(65), "c"), email("a", label + "b"),
       email("a", label + "." + label + "." + label + "." + label)});
  expect_language(R"({"not":{"format":"email"}})", {R"("a")"}, {email(std::string(65, 'a'), "c")});
}

TEST(Numbers, KeepTheirStepsAsDoubles) {
  expect_language(R"({"multipleOf":3})", {"8999999999999997"}, {"9007199254740993"});
  expect_language(R"({"multipleOf":0.07})", {"700000000000.07"}, {"700000000000000000.07"});
  expect_language(R"({"not":{"type":"integer"}})",
                  {"0.30000000000000004", "3.141592653589793", "1.00000000000001"},
                  {"1.00000000000000000001", "0.99999999999999999999", "9007199254740993.5"});
  expect_language(R"({"type":"integer","not":{"multipleOf":2}})", {"7"}, {"9007199254740993"});
  expect_language(R"({"not":{"multipleOf":0.1}})", {"0.33333333333333333"},
                  {"0.30000000000000001"});
}

void expect_exact(const std::string& schema, const Texts& good, const Texts& bad,
                  const SchemaOptions& options = {}) {
  EXPECT_THAT(byte_compiler().json_schema(schema, options).narrowings(), IsEmpty());
  expect_language(schema, good, bad, options);
}

TEST(UniqueItems, AreExactBesideContains) {
  expect_exact(
      R"({"uniqueItems":true,"minItems":3,"allOf":[{"contains":{"const":1}},{"contains":{"const":2}}]})",
      {"[2,3,1]", "[5,6,7,1,2]"}, {"[1,2]", "[1,2,2]", "[1,3,4]"});
  expect_exact(R"({"uniqueItems":true,"items":{"enum":[1,2,3,4]},"minItems":3,
                   "contains":{"maximum":2},"maxContains":1})",
               {"[3,1,4]", "[2,4,3]"}, {"[1,2,3]", "[1,3,3]"});
  EXPECT_THAT(
      refusal(R"({"type":"array","uniqueItems":true,"contains":{"const":1},"minContains":2})"),
      testing::StartsWith("unsatisfiable"));
}

/// `part` for each number below `count`, with the number for each `#` and the next for each `^`.
std::string each(int count, std::string_view part) {
  std::string text;
  for (int i = 0; i < count; ++i) {
    if (i > 0) text += ',';
    for (const char c : part)
      text += c == '#' ? std::to_string(i) : c == '^' ? std::to_string(i + 1) : std::string(1, c);
  }
  return text;
}

std::string form(const std::string& properties, const std::string& rules) {
  return R"({"type":"object","properties":{)" + properties + R"(},"allOf":[)" + rules + "]}";
}

constexpr std::string_view kIfFlag =
    R"({"if":{"properties":{"f#":{"const":true}},"required":["f#"]},)";

TEST(Rules, OnDifferentKeysAreExact) {
  const std::string schema =
      form(each(50, R"("f#":{"type":"boolean"})") + "," + each(50, R"("r#":{})"),
           each(50, std::string(kIfFlag) + R"("then":{"required":["r#"]}})"));
  const std::string flags = "{" + each(50, R"("f#":true)") + ",";
  for (const KeyOrder order : {KeyOrder::kSchema, KeyOrder::kRequired, KeyOrder::kAny}) {
    expect_exact(schema, {"{}", flags + each(50, R"("r#":1)") + "}", R"({"f7":false,"r9":1})"},
                 {flags + each(49, R"("r#":1)") + "}", R"({"f49":true,"r48":1})"},
                 {.key_order = order});
  }
}

TEST(Rules, OnOneEnumAreExact) {
  expect_exact(form(R"("kind":{"enum":[)" + each(100, R"("k#")") + R"(]},"code":{"type":"string"})",
                    each(100, R"({"if":{"properties":{"kind":{"const":"k#"}},"required":["kind"]},
                    "then":{"required":["r#"],"properties":{"code":{"pattern":"-#$"}}}})")),
               {"{}", R"({"kind":"k99","code":"a-99","r99":1})"},
               {R"({"kind":"k99","r98":1})", R"({"kind":"k9","code":"a-99","r9":1})"});
}

TEST(Rules, ThatShareKeysAreExact) {
  expect_exact(form("", each(50, std::string(kIfFlag) + R"("then":{"required":["why"]}})")),
               {R"({"f3":true,"why":1,"f40":true})"}, {R"({"f40":true})"});
  expect_exact(form("", each(50, std::string(kIfFlag) + R"("then":{"required":["f^"]}})")),
               {R"({"f3":true,"f4":true,"f5":0})"}, {R"({"f3":true,"f4":true})"});
  expect_exact(
      form(R"("n":{"type":"integer"})",
           each(50, std::string(kIfFlag) + R"("then":{"properties":{"n":{"minimum":#}}}})")),
      {R"({"n":30,"f3":true,"f30":true})"}, {R"({"n":29,"f3":true,"f30":true})"});
}

TEST(Rules, AboutOneNestedObjectAreExact) {
  expect_exact(form(R"("o":{})", each(50, R"({"if":{"properties":{"o":{"required":["f#"]}}},
                                              "then":{"properties":{"o":{"required":["r#"]}}}})")),
               {"{}", R"({"o":{"f1":1,"f49":1,"r1":1,"r49":1}})"}, {R"({"o":{"f49":1,"r1":1}})"});
}

TEST(Rules, DeclareAndEvaluateKeysOnlyWhereTheyApply) {
  const std::string open =
      form(each(50, R"("f#":{})"),
           each(50, std::string(kIfFlag) + R"("then":{"properties":{"r#":{}}}})"));
  const Texts good{R"({"f1":true,"f49":true,"r49":1})"};
  const Texts bad{R"({"f1":true,"r49":1})", R"({"other":1})"};
  expect_exact(open, good, bad, {.extra_keys = ExtraKeys::kForbid});
  expect_exact(R"({"unevaluatedProperties":false,)" + open.substr(1), good, bad);
}

TEST(Rules, OfRandomFormsAgreeWithTheValidator) {
  const Compiler compiler(byte_vocabulary(), 0);
  std::size_t valid = 0;
  for (Random& random : random_cases(80)) {
    const std::string schema = random_form(random);
    SCOPED_TRACE(schema);
    Validator validator(schema);
    const KeyOrder order = random.pick(std::vector{KeyOrder::kSchema, KeyOrder::kAny});
    std::optional<Constraint> constraint;
    const std::string refused =
        refusal([&] { constraint = compiler.json_schema(schema, {.key_order = order}); });
    ASSERT_TRUE(constraint ? constraint->narrowings().empty()
                           : refused.starts_with("unsatisfiable"));
    for (int i = 0; i < 400; ++i) {
      const std::string document = random_answers(random, order == KeyOrder::kAny);
      const bool is_valid = validator.judge(document).verdict == Verdict::kValid;
      ASSERT_EQ(constraint && accepts(*constraint, document), is_valid) << document;
      valid += is_valid ? 1 : 0;
    }
    for (const std::size_t spare : {0, 5, 30}) {
      if (!constraint) break;
      const std::string output = random_output(*constraint, byte_vocabulary(), random, spare);
      ASSERT_EQ(validator.judge(output).verdict, Verdict::kValid) << output;
    }
  }
  EXPECT_GT(valid, 200);
}

}  // namespace
}  // namespace maskwright::test
