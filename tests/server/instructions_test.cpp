#include "server/service/instructions.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <string>

#include "maskwright/error.h"

namespace maskwright::server {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;

std::string shown(const Format& format) {
  std::vector<ChatMessage> messages = {{"system", ""}};
  add_instructions(format, messages);
  const std::string& text = messages[0].content;
  return text.empty() ? "(nothing)" : text.substr(text.find_first_not_of('\n'));
}

/// What follows the sentence that introduces it.
std::string form(const std::string& schema) {
  const std::string text = shown(JsonSchema{schema});
  return text.substr(text.find("form:\n") + 6);
}

/// Definitions d0 to d<count - 1>, in which NEXT refers to the following one.
std::string chain(int count, const std::string& definition) {
  std::string schema = R"({"$ref": "#/$defs/d0", "$defs": {)";
  for (int i = 0; i < count; ++i) {
    std::string text = definition;
    for (std::size_t at = 0; (at = text.find("NEXT")) != std::string::npos;) {
      text.replace(at, 4, R"({"$ref": "#/$defs/d)" + std::to_string(i + 1) + "\"}");
    }
    schema += "\"d" + std::to_string(i) + "\": " + text + ",";
  }
  return schema + "\"d" + std::to_string(count) + "\": {}}}";
}

TEST(Instructions, GiveDescriptionsTitlesAndBounds) {
  EXPECT_EQ(shown(JsonSchema{R"({
      "title": "Hotel", "description": "One hotel.", "type": "object",
      "required": ["star_count", "x", "beds"],
      "properties": {
        "star_count": {"title": "Star Count", "type": "integer", "minimum": 1, "maximum": 5.0},
        "x": {"title": "Opening day", "type": "string", "format": "date"},
        "beds": {"description": "Every bed", "type": "array", "items": {"$ref": "#/$defs/Bed"}}},
      "$defs": {"Bed": {"title": "Bed", "description": "A bed.", "required": ["kind"],
                        "properties": {"kind": {"enum": ["single", 2]}}}}})",
                             "For a booking site."}),
            R"(For a booking site.
One hotel.
Answer in JSON, using the information that the user gives. The JSON has this form:
{
  "star_count": integer, // minimum: 1, maximum: 5.0
  "x": string, // Opening day, format: date
  // Every bed
  "beds": [{ // A bed.
    "kind": "single" | 2
  }, ...]
})");
}

TEST(Instructions, TellOptionalFieldsFromNullableOnes) {
  EXPECT_EQ(form(R"({"required": ["a", "b"], "properties": {
      "a": {"type": "string"},
      "b": {"type": ["string", "null"]},
      "c": {"type": "string"},
      "d": {"anyOf": [{"type": "integer", "minimum": 0}, {"type": "null"}], "default": null},
      "e": true,
      "never": false}})"),
            R"({
  "a": string,
  "b": string | null,
  "c"?: string,
  "d"?: integer | null, // minimum: 0
  "e"?: any
})");
}

TEST(Instructions, TellTheKeysOfAMapFromItsValues) {
  EXPECT_EQ(form(R"({"additionalProperties": {"enum": ["low", "high"]}})"),
            "{\n  [key: string]: \"low\" | \"high\"\n}");
  EXPECT_EQ(form(R"({"additionalProperties": {"properties": {"port": {"type": "integer"}}},
                     "propertyNames": {"enum": ["web", "db"]}})"),
            R"({
  [key: "web" | "db"]: {
    "port"?: integer
  }
})");
  EXPECT_EQ(form(R"({"properties": {"id": {}}, "patternProperties": {"^x-": {"type": "string"}},
                     "additionalProperties": true})"),
            R"({
  "id"?: any,
  [key: string]: string, // key pattern: ^x-
  [key: string]: any
})");
  EXPECT_EQ(form(R"({"type": "object", "additionalProperties": false})"), "object");
}

TEST(Instructions, TellListsFromTuples) {
  EXPECT_EQ(form(R"({"items": {"items": {"type": "number"}}, "minItems": 2})"),
            "[[number, ...], ...] // minItems: 2");
  EXPECT_EQ(form(R"({"prefixItems": [{"type": "string"}, {}], "items": false})"), "[string, any]");
  EXPECT_EQ(form(R"({"items": [{"const": 1}], "additionalItems": {"type": "null"}})"),
            "[1, null, ...]");
  EXPECT_EQ(form(R"({"type": "array"})"), "array");
}

TEST(Instructions, KeepTheBranchesOfAUnionApart) {
  const std::string branches = R"("oneOf": [
      {"description": "Round", "properties": {"radius": {}}, "required": ["radius"]},
      {"properties": {"side": {}}, "required": ["side"]}])";
  EXPECT_EQ(form(R"({"type": "object", )" + branches + "}"), R"({ // Round
  "radius": any
} | {
  "side": any
})");
  EXPECT_EQ(form(R"({"properties": {"id": {}}, )" + branches + "}"), R"({
  "id"?: any
} & ({ // Round
  "radius": any
} | {
  "side": any
}))");
}

TEST(Instructions, LeaveOutBranchesThatGiveNoForm) {
  EXPECT_EQ(
      form(R"({"properties": {"a": {}}, "anyOf": [{"required": ["a"]}, {"type": "object"}]})"),
      "{\n  \"a\"?: any\n}");
  EXPECT_EQ(form(R"({"type": "string", "anyOf": [{"format": "date"}, {"const": ""}, false]})"),
            R"(string | "" // format: date)");
}

TEST(Instructions, MergeSchemasThatApplyTogether) {
  EXPECT_EQ(form(R"({"allOf": [{"properties": {"a": {"type": "integer"}}},
                               {"properties": {"a": {"minimum": 1}}, "required": ["a"]}],
                     "if": {}, "then": {"properties": {"b": {}}, "required": ["b"]}})"),
            "{\n  \"a\": integer, // minimum: 1\n  \"b\"?: any\n}");
}

TEST(Instructions, ShowADefinitionWhereverItIsUsed) {
  EXPECT_EQ(form(R"({"prefixItems": [{"$ref": "#/$defs/p"}, {"$ref": "#/$defs/p"}],
                     "$defs": {"p": {"properties": {"x": {}}}}})"),
            "[{\n  \"x\"?: any\n}, {\n  \"x\"?: any\n}]");
}

TEST(Instructions, KeepKeysAndDescriptionsOnTheirLines) {
  EXPECT_EQ(form(R"({"properties": {"a\"\n": {"description": "One\ntwo"}}})"), R"({
  "a\"\n"?: any // One two
})");
}

TEST(Instructions, CoverFormatsWithoutFields) {
  EXPECT_EQ(shown(FreeText{}), "(nothing)");
  EXPECT_EQ(shown(JsonSchema{"true"}), "Answer in JSON.");
  EXPECT_EQ(form(R"({"enum": ["a", null]})"), R"("a" | null)");
  EXPECT_THAT(shown(AnyJsonObject{}), HasSubstr("JSON object"));
  EXPECT_THAT(shown(Regex{"a+b"}), HasSubstr("a+b"));
  EXPECT_THAT(shown(Choice{{"yes", "no"}}), HasSubstr("yes\nno"));
}

TEST(Instructions, JoinASystemMessageThatIsAlreadyThere) {
  std::vector<ChatMessage> messages = {{"system", "Be brief."}, {"user", "hi"}};
  add_instructions(JsonSchema{"{}"}, messages);
  ASSERT_EQ(messages.size(), 2);
  EXPECT_EQ(messages[0].content, "Be brief.\n\nAnswer in JSON.");
}

TEST(Instructions, AddASystemMessageWhereThereIsNone) {
  std::vector<ChatMessage> messages = {{"user", "hi"}};
  add_instructions(JsonSchema{"{}"}, messages);
  ASSERT_EQ(messages.size(), 2);
  EXPECT_EQ(messages[0].role, "system");
  EXPECT_THAT(messages[0].content, EndsWith("Answer in JSON."));
}

TEST(Instructions, StayShortForRecursiveAndDoublingSchemas) {
  EXPECT_EQ(form(R"({"properties": {"next": {"$ref": "#"}, "a": {"$ref": "#/no"}}})"),
            "{\n  \"next\"?: {...},\n  \"a\"?: any\n}");
  EXPECT_EQ(form(R"({"items": {"$ref": "#"}})"), "[array, ...]");
  const std::string doubling = chain(5000, R"({"properties": {"a": NEXT, "b": NEXT}})");
  EXPECT_LT(std::ranges::count(form(doubling), '\n'), 300);
  EXPECT_LT(form(chain(5000, R"({"prefixItems": [NEXT, NEXT]})")).size(), 2000);
  EXPECT_LT(form(chain(5000, R"({"type": "array", "items": NEXT, "anyOf": [NEXT, {}]})")).size(),
            100'000);
  EXPECT_EQ(shown(JsonSchema{chain(5000, R"({"anyOf": [NEXT, NEXT]})")}), "Answer in JSON.");
}

TEST(Instructions, RefuseASchemaWhoseOutlineWouldExplode) {
  std::string schema = R"({"description": ")" + std::string(100'000, 'x') + R"(", "properties": {)";
  for (int i = 0; i < 1000; ++i) {
    schema += "\"p" + std::to_string(i) + R"(": {"$ref": "#"},)";
  }
  EXPECT_THROW(shown(JsonSchema{schema + R"("last": {}}})"}), ConstraintError);
}

}  // namespace
}  // namespace maskwright::server
