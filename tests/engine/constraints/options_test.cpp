// The options that decide which keys a model may write, where, and what may precede the document.
#include "tests/engine/constraints/byte_compiler.h"

namespace maskwright::test {
namespace {

void expect_closed(const std::string& schema, const Texts& good, const Texts& bad) {
  expect_language(schema, good, bad,
                  {.key_order = KeyOrder::kRequired, .extra_keys = ExtraKeys::kForbid});
}

TEST(RequiredOrder, LetsOtherKeysComeAnywhere) {
  expect_language(
      R"({"properties":{"a":{},"b":{},"c":{},"d":{}},"required":["d","b","z"]})",
      {R"({"b":1,"d":2,"a":3,"z":0})", R"({"z":0,"c":1,"b":1,"x":1,"a":1,"d":2})"},
      {R"({"d":2,"b":1,"z":0})", R"({"a":1,"b":1,"a":2,"d":2,"z":0})", R"({"b":1,"d":2})"},
      {.key_order = KeyOrder::kRequired});
}

TEST(RequiredOrder, LeavesFreeAKeyThatOnlyAConditionNeeds) {
  expect_language(
      R"({"properties":{"a":{},"b":{},"c":{}},"required":["b"],"dependentRequired":{"a":["c"]}})",
      {R"({"b":1,"c":1,"a":1})", R"({"c":1,"a":1,"b":1})"}, {R"({"a":1,"b":1})"},
      {.key_order = KeyOrder::kRequired});
}

TEST(ForbiddenExtraKeys, CloseOnlyObjectsThatDeclareProperties) {
  expect_closed(R"({"properties":{"a":{"type":"object"},"b":{"properties":{}}}})",
                {R"({"a":{"x":1}})", R"({"b":{}})"}, {R"({"x":1})", R"({"b":{"x":1}})"});
  expect_closed(R"({"required":["a"]})", {R"({"a":1,"x":1})"}, {});
  expect_closed(R"({"patternProperties":{"^a":{}}})", {R"({"a":1,"x":1})"}, {});
}

TEST(ForbiddenExtraKeys, HonourWhatIsSaidOfOtherKeys) {
  for (const std::string others :
       {R"("additionalProperties":true)", R"("additionalProperties":{})",
        R"("unevaluatedProperties":{"type":"integer"})", R"("propertyNames":{"maxLength":1})",
        R"("allOf":[{"additionalProperties":true}])"}) {
    expect_closed(R"({"properties":{"a":{}},)" + others + "}", {R"({"a":1,"x":1})"}, {});
  }
  expect_closed(R"({"properties":{"a":{}},"patternProperties":{"^x":{},"^[yz]$":true}})",
                {R"({"x1":1,"a":1,"y":1})"}, {R"({"b":1})", R"({"yy":1})"});
}

TEST(ForbiddenExtraKeys, CountEverySchemaThatApplies) {
  expect_closed(R"({"properties":{"a":{}},"required":["r"],"allOf":[{"properties":{"b":{}}}]})",
                {R"({"b":1,"r":1,"a":1})"}, {R"({"r":1,"x":1})"});
  expect_closed(R"({"properties":{"a":{}},"anyOf":[{},{"required":["b"]}]})",
                {R"({"a":1})", R"({"a":1,"b":1})"}, {R"({"x":1})"});
  expect_closed(R"({"anyOf":[{"properties":{"a":{}}},{"properties":{"b":{}}}]})",
                {R"({"a":1})", R"({"b":1})"}, {R"({"a":1,"b":1})"});
  expect_closed(R"({"if":{"properties":{"a":{"const":1},"b":{"const":1}}},
                    "then":{"properties":{"c":{}}},"else":{"properties":{"d":{}}}})",
                {R"({"a":1,"b":1,"c":1})", R"({"a":2,"b":1,"d":1})"}, {R"({"a":2,"c":1})"});
  expect_closed(R"({"properties":{"a":{}},"if":{"$ref":"#/$defs/q"},"else":{"required":["a"]},
                    "$defs":{"q":{"properties":{"z":{"const":2}}}}})",
                {R"({"a":1,"z":2})", R"({"z":2})"}, {R"({"z":1})", R"({"y":1})"});
}

TEST(ForbiddenExtraKeys, DoNotChangeWhatANegationMeans) {
  expect_closed(R"({"not":{"properties":{"a":{"const":1}}}})", {R"({"a":2,"x":1})"},
                {R"({"a":1,"x":1})", R"({"x":1})"});
  expect_closed(R"({"oneOf":[{"properties":{"a":{}},"additionalProperties":false},
                             {"properties":{"b":{}}}]})",
                {R"({"b":1})"}, {R"({"a":1})", R"({"x":1})"});
}

TEST(ForbiddenExtraKeys, GiveWayWhereNoValueWouldBeLeft) {
  expect_closed(R"({"properties":{"a":{"properties":{"b":{}},"minProperties":2}}})",
                {R"({"a":{"b":1,"x":1}})"}, {R"({"x":1})"});
  expect_closed(R"({"type":"object","required":["a"],"properties":{"a":{"type":"array","minItems":2,
                    "uniqueItems":true,"items":{"type":"object","properties":{}}}}})",
                {R"({"a":[{},{"x":1}]})"}, {R"({"a":[{},{"x":1}],"x":1})"});
  expect_closed(R"({"type":"object","properties":{"a":{"$ref":"#"}},"minProperties":1})",
                {R"({"x":1})"}, {"{}"});
}

TEST(LeadingSpace, IsOneSpaceOrLineBreakInEveryLayout) {
  for (const Whitespace whitespace :
       {Whitespace::kFlexible, Whitespace::kCompact, Whitespace::kIndent}) {
    expect_language(R"({"enum":[true,[],1]})", {"true", " true", "\n[]", " 1"},
                    {"  true", " \ntrue", "\ttrue", "true ", " "},
                    {.whitespace = whitespace, .leading_space = true});
    expect_language("true", {"1"}, {" 1"}, {.whitespace = whitespace});
  }
}

}  // namespace
}  // namespace maskwright::test
