#include "server/instructions.h"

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

TEST(Instructions, OutlineFieldsThroughReferencesBranchesAndItems) {
  EXPECT_EQ(shown(JsonSchema{R"({
      "title": "Hotel", "description": "One hotel.", "type": "object",
      "properties": {
        "star_count": {"title": "Star Count", "type": "integer", "minimum": 1, "maximum": 5.0},
        "x": {"title": "Opening day", "format": "date"},
        "beds": {"description": "Every bed",
                 "anyOf": [{"type": "array", "items": {"$ref": "#/$defs/Bed"}}, {"type": "null"}]}},
      "$defs": {"Bed": {"title": "Bed", "oneOf": [
        {"properties": {"kind": {"enum": ["single", 2]}, "width": true}},
        {"properties": {"kind": {"const": "sofa"}}}]}}})",
                             "For a booking site."}),
            R"(For a booking site.
One hotel.
Answer in JSON, using the information that the user gives. The JSON has these fields:
- star_count (minimum: 1, maximum: 5.0)
- x: Opening day (format: date)
- beds: Every bed
  - kind [single|2|sofa]
  - width)");
}

TEST(Instructions, CoverFormatsWithoutFields) {
  EXPECT_EQ(shown(FreeText{}), "(nothing)");
  EXPECT_EQ(shown(JsonSchema{"true"}), "Answer in JSON.");
  EXPECT_EQ(shown(JsonSchema{R"({"enum": ["a", null]})"}), "Answer in JSON: [a|null]");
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
  EXPECT_THAT(
      shown(JsonSchema{R"({"properties": {"next": {"$ref": "#"}, "a": {"$ref": "#/no"}}})"}),
      EndsWith("fields:\n- next\n- a"));
  const std::string doubling = chain(5000, R"({"properties": {"a": NEXT, "b": NEXT}})");
  EXPECT_LT(std::ranges::count(shown(JsonSchema{doubling}), '\n'), 40);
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
