// What Compiler refuses, narrows or unwraps.
#include <gmock/gmock.h>

#include <array>

#include "tests/engine/constraints/byte_compiler.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::test {
namespace {

TEST(Compiler, PointsAtWhatIsMalformed) {
  expect_refusals({
      {"", "invalid #"},
      {"{", "invalid #"},
      {"{} {}", "invalid #"},
      {"3", "invalid #"},
      {"{\"const\":\"\xFF\"}", "invalid #"},
      {R"({"type":"text"})", "invalid #/type"},
      {R"({"type":["null",1]})", "invalid #/type/1"},
      {R"({"properties":{"a/b~":{"minLength":-1}}})", "invalid #/properties/a~1b~0/minLength"},
      {R"({"anyOf":[{},{"maxItems":1.5}]})", "invalid #/anyOf/1/maxItems"},
      {R"({"items":{"multipleOf":0}})", "invalid #/items/multipleOf"},
      {R"({"minimum":"1"})", "invalid #/minimum"},
      {R"({"required":["a",1]})", "invalid #/required/1"},
      {R"({"enum":{}})", "invalid #/enum"},
      {R"({"not":3})", "invalid #/not"},
      {R"({"type":"string","pattern":"("})", "invalid #/pattern"},
      {R"({"type":"object","patternProperties":{"[":{}}})", "invalid #/patternProperties/["},
      {R"({"items":{"$ref":"#/$defs/missing"}})", "invalid #/items/$ref"},
      {R"({"$ref":"urn:example:absent"})", "invalid #/$ref"},
  });
}

TEST(Compiler, PointsAtWhatIsUnsatisfiable) {
  expect_refusals({
      {"false", "unsatisfiable #"},
      {R"({"enum":[]})", "unsatisfiable #"},
      {R"({"type":"integer","minimum":0.2,"maximum":0.8})", "unsatisfiable #"},
      {R"({"type":"string","pattern":"^(ab)+$","minLength":3,"maxLength":3})", "unsatisfiable #"},
      {R"({"oneOf":[{},true]})", "unsatisfiable #"},
      {R"({"type":"object","propertyNames":{"enum":["a"]},"minProperties":2})", "unsatisfiable #"},
      {R"({"type":"array","items":{"$ref":"#"},"minItems":1})", "unsatisfiable #"},
      {R"({"type":"object","required":["a"],
           "properties":{"a":{"type":"string","minLength":2,"maxLength":1}}})",
       "unsatisfiable #/properties/a"},
  });
  EXPECT_EQ(refusal([] { byte_compiler().regex("a^b"); }), "unsatisfiable #");
  EXPECT_EQ(refusal([] { byte_compiler().choice({}); }), "unsatisfiable #");
  EXPECT_EQ(refusal([] { byte_compiler().choice(Texts{"a", "\xC3"}); }), "invalid #/1");
}

TEST(Compiler, NamesTheSlipInTextThatIsNotJson) {
  const std::initializer_list<std::array<const char*, 3>> cases = {
      {"{\n  // why\n}", "line 2, column 3", "no comments"},
      {"{\"a\": \"#'\",\n}", "line 2, column 1", "no comma before"},
      {"{'type': 'string'}", "line 1, column 2", "Python"},
      {R"({"uniqueItems": True})", "line 1, column 17", "Python"},
      {R"({"maximum": -Infinity})", "line 1, column 14", "no NaN or Infinity"},
      {R"({a: 1})", "line 1, column 2", "quotes around keys"},
      {"# why\ntype: object", "line 1, column 1", "YAML"},
      {"```json\n{}\n```", "line 1, column 1", "Markdown"},
  };
  for (const auto& [text, place, cause] : cases) {
    EXPECT_THAT([schema = text] { byte_compiler().json_schema(schema); },
                testing::ThrowsMessage<ConstraintError>(
                    testing::AllOf(testing::HasSubstr(place), testing::HasSubstr(cause))));
  }
}

TEST(Compiler, TakesASchemaOutOfItsWrapper) {
  const std::string schema = R"({"$ref":"#/$defs/a","$defs":{"a":{"type":"integer"}}})";
  const std::string named = R"({"name":"n","schema":)" + schema + "}";
  for (const std::string& wrapped :
       {named, R"({"type":"json_schema","json_schema":)" + named + "}",
        R"({"type":"function","function":{"name":"f","parameters":)" + schema + "}}",
        R"({"json_schema":)" + json_string(schema) + "}"}) {
    expect_language(wrapped, {"1"}, {"null"});
  }
  expect_language(R"({"name":"n","parameter":{"type":"integer"}})", {"null"}, {});
  expect_language(R"({"type":"null","schema":{"type":"integer"}})", {"null"}, {"1"});
  EXPECT_EQ(refusal(R"({"name":"n","schema":3})"), "invalid #/schema");
  std::string layered = schema;
  for (int i = 0; i < 10; ++i) layered.insert(0, R"({"tools":[{"schema":)").append("}]}");
  EXPECT_TRUE(refusal(layered).starts_with("invalid"));
}

TEST(Compiler, RefusesAKeyWithTwoValues) {
  expect_refusals({
      {R"({"not":{"minimum":9,"minimum":1}})", "invalid #/not/minimum"},
      {R"({"properties":{"a":true,"b":true,"a":false}})", "invalid #/properties/a"},
      {R"({"const":{"a":1,"a":2}})", "invalid #/const/a"},
      {R"({"type":"null","title":"a","type":"null","title":"b"})", "none"},
  });
  expect_language(R"({"const":{"a":1,"a":1}})", {R"({"a":1})"}, {R"({"a":1,"a":1})", "{}"});
}

TEST(Compiler, SurvivesDamagedSchemas) {
  std::size_t compiled = 0;
  for (Random& random : random_cases(1000)) {
    RandomSchema schema = random_schema(random, Scale::kSmall);
    // The new value takes the place of an old one, which goes to an unknown keyword.
    const std::size_t colon = schema.text.find("\":", random.below(schema.text.size()));
    if (colon == std::string::npos) continue;
    const std::string value =
        random.one_in(2) ? random_document(random, 2)
                         : random.pick({R"({"$ref":"#"})", R"([{"$ref":"#"}])", R"("#")", R"("#/")",
                                        R"("#%")", "1e308", "1e-308", "4294967295", "300"});
    schema.text.insert(colon + 2, value + R"(,"old":)");
    SCOPED_TRACE(schema.describe());
    const auto walk = [&] {
      const Constraint constraint = byte_compiler().json_schema(schema.text, schema.options);
      if (constraint.min_tokens() < 200) random_output(constraint, byte_vocabulary(), random, 5);
    };
    if (refusal(walk) == "none") ++compiled;
  }
  EXPECT_GT(compiled, 0);
}

TEST(Compiler, ReportsWhatItNarrows) {
  EXPECT_TRUE(byte_compiler().json_schema(R"({"format":"date"})").narrowings().empty());
  const Constraint regexes = byte_compiler().json_schema(R"({"items":{"format":"regex"}})");
  ASSERT_EQ(regexes.narrowings().size(), 1);
  EXPECT_EQ(regexes.narrowings()[0].pointer, "/items/format");

  const Compiler without_b(Vocabulary(tiny_tokens("\"a"), {kEndToken}));
  EXPECT_EQ(without_b.json_schema(R"({"enum":["a","b"]})").narrowings().size(), 1);
  EXPECT_EQ(refusal([&] { without_b.json_schema(R"({"const":"b"})"); }), "unsupported #");
  const Constraint choice = without_b.choice(Texts{"a", "b"});
  ASSERT_EQ(choice.narrowings().size(), 1);
  EXPECT_EQ(choice.narrowings()[0].pointer, "/1");
}

TEST(Compiler, NarrowsRatherThanCountToAHugeMaximum) {
  for (
      const auto& [schema, valid] : std::vector<std::pair<std::string, std::string>>{
          {R"({"contains":{"const":1},"maxItems":65535})", "[2,1]"},
          {R"({"oneOf":[{"maxLength":2147483647,"pattern":"^x"},{"format":"uri"}]})", R"("a:b")"},
          {R"({"oneOf":[{"required":["a"],"maxProperties":1000},{"required":["b"]}]})",
           R"({"b":1})"},
          {R"({"type":"array","items":{"$ref":"#"},"if":{"maxItems":200000000},"then":{"maxItems":5}})",
           "[[]]"}}) {
    const Constraint constraint = byte_compiler().json_schema(schema);
    EXPECT_EQ(constraint.narrowings().size(), 1) << schema;
    EXPECT_TRUE(accepts(constraint, valid)) << schema;
    EXPECT_LE(constraint.min_tokens(), valid.size() + 1) << schema;
  }
}

TEST(Compiler, TakesTheLargestDoubles) {
  expect_language(R"({"enum":[1e308,-1.7976931348623157e308]})",
                  {"1e308", "-1.7976931348623157e308"}, {"1.8e308"});
}

TEST(Compiler, CachesByEveryArgument) {
  const std::string schema =
      R"({"properties":{"a":{"format":"date"},"b":{"$ref":"urn:example:b"}},"const":{"a":"x","b":1}})";
  const auto with_b = [](SchemaOptions options, const char* b) {
    options.resources["urn:example:b"] = b;
    return options;
  };
  EXPECT_EQ(refusal(schema, with_b({.assert_formats = false}, "{}")), "none");
  EXPECT_NE(refusal(schema, with_b({.assert_formats = false}, "false")), "none");
  EXPECT_NE(refusal(schema, with_b({}, "{}")), "none");
  const SchemaOptions draft4 = with_b({.default_dialect = Dialect::kDraft4}, "{}");
  SchemaOptions any_order = draft4;
  any_order.key_order = KeyOrder::kAny;
  const std::string swapped = R"({"b":1,"a":2})";
  expect_language(schema, {swapped}, {}, any_order);
  expect_language(schema, {R"({"a":2,"b":1})"}, {swapped}, draft4);

  EXPECT_TRUE(accepts(byte_compiler().choice(Texts{"a", "b"}), "a"));
  EXPECT_FALSE(accepts(byte_compiler().choice(Texts{"ab"}), "a"));
  EXPECT_TRUE(accepts(byte_compiler().json_schema("true"), "1"));
  EXPECT_FALSE(accepts(byte_compiler().regex("true"), "1"));
}

}  // namespace
}  // namespace maskwright::test
