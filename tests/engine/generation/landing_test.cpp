// What becomes of an output that is near its budget. The scripted model writes a byte at a time, so
// a text of n bytes takes n + 1 tokens.
#include <gmock/gmock.h>

#include <algorithm>
#include <nlohmann/json.hpp>

#include "conformance/validator/validator.h"
#include "tests/engine/generation/rig.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::testing {
namespace {

using Json = nlohmann::ordered_json;
using Pointers = std::vector<std::string>;
using ::testing::StartsWith;

constexpr ModelCapacity kRewinds = {4, 32, 2048, 8192, true};

/// Wants `text`. Where it is made to skip a part, it goes on from the next byte that matches.
Script copies(std::string text) {
  return [text = std::move(text)](const Context& context, std::span<float> logits) {
    std::size_t at = 0;
    for (const TokenId written : context.output) {
      for (const char byte : spelling_of(written)) {
        at = std::min(text.find(byte, at), text.size() - 1) + 1;
      }
    }
    prefers({"1", "\"", "]", "}"})(context, logits);
    logits[token(at < text.size() ? std::string_view(text).substr(at, 1) : kEnd)] = 1000;
  };
}

struct Landed {
  Landed(std::string_view schema, const std::string& text, std::size_t max_tokens,
         ModelCapacity capacity = kRewinds) {
    Rig rig(copies(text), capacity);
    GenerationRequest request = Rig::free(max_tokens);
    request.constraint = rig.compiler.json_schema(
        schema, {.key_order = KeyOrder::kRequired, .extra_keys = ExtraKeys::kForbid});
    output = rig.run(request);
    EXPECT_LE(output.tokens, max_tokens);
    value = Json::parse(output.text);
    steered = output.finish->steered;
    EXPECT_EQ(output.finish->budget_steered, !steered.empty());
  }

  Output output;
  Json value;
  Pointers steered;
};

constexpr std::string_view kAmounts = R"({"type": "object", "required": ["amounts", "total"],
    "properties": {"amounts": {"type": "array"}, "total": {"type": "integer"}}})";
const std::string kEightAmounts =
    R"({"amounts": [1250, 3400, 9875, 6120, 7743, 2218, 5096, 8861], "total": 44563})";

TEST(Landing, NeverChangesAnOutputThatFits) {
  const Landed exact(kAmounts, kEightAmounts, kEightAmounts.size() + 1);
  EXPECT_EQ(exact.output.text, kEightAmounts);
  EXPECT_EQ(exact.steered, Pointers());
}

TEST(Landing, DropsWhitespaceBeforeAnyValue) {
  const Landed landed(kAmounts, kEightAmounts, kEightAmounts.size() - 3);
  EXPECT_EQ(landed.value, Json::parse(kEightAmounts));
  EXPECT_EQ(landed.steered, Pointers());
}

TEST(Landing, DropsWholeItemsAndLetsTheModelWriteTheTotal) {
  const Json all = Json::parse(kEightAmounts)["amounts"];
  // The second model cannot take tokens back, and the third has no room to look ahead.
  for (std::size_t budget = 36; budget < 64; ++budget) {
    for (const ModelCapacity capacity :
         {kRewinds, ScriptedModel::kRoomy, ModelCapacity{1, 8, budget + 3, budget + 3, true}}) {
      const Landed landed(kAmounts, kEightAmounts, budget, capacity);
      const Json& amounts = landed.value["amounts"];
      EXPECT_EQ(amounts, Json(all.begin(), all.begin() + std::ssize(amounts))) << budget;
      EXPECT_EQ(landed.value["total"], 44563) << budget;
      EXPECT_EQ(landed.steered, Pointers{"/amounts"}) << budget;
      EXPECT_GE(landed.output.tokens + 16, budget) << landed.output.text;
    }
  }
}

TEST(Landing, DropsAnUnfinishedItemAndKeepsTheLayout) {
  const std::string text = "[\n  {\"a\": [1, 2]},\n  {\"a\": [3, 4, 5, 6, 7, 8, 9]}\n]";
  const Landed landed(R"({"type": "array"})", text, 38);
  EXPECT_EQ(landed.output.text, "[\n  {\"a\": [1, 2]}\n]");
  EXPECT_EQ(landed.steered, Pointers{""});
}

TEST(Landing, GivesUpWhitespaceAndAnInnerListBeforeTheOnlyItem) {
  const Landed landed(R"({"items": {"required": ["id", "beds"]}})",
                      "[\n    {\n        \"id\": 101,\n        \"beds\": [22, 33, 44]\n    }\n]",
                      26);
  EXPECT_EQ(landed.output.text, R"([{"id":101,"beds":[22]}])");
  EXPECT_EQ(landed.steered, Pointers{"/0/beds"});
}

TEST(Landing, NamesTheOptionalMembersThatItLeavesOut) {
  constexpr std::string_view kSchema = R"({"type": "object", "required": ["id"],
      "properties": {"id": {}, "a/b": {}, "ref": {}}})";
  const Landed last(kSchema, R"({"id":77,"a/b":12345678,"ref":"X99"})", 20);
  EXPECT_EQ(last.output.text, R"({"id":77})");
  EXPECT_EQ(last.steered[0], "/a~1b");
  const Landed first(kSchema, R"({"ref":"X99-2210-4471","id":123456})", 24);
  EXPECT_EQ(first.output.text, R"({"id":123456})");
  EXPECT_EQ(first.steered, Pointers{"/ref"});
}

TEST(Landing, NamesEveryMemberThatADraftHeldAndNoneThatCameBack) {
  constexpr std::string_view kSchema = R"({"type": "object", "required": ["t"],
      "properties": {"t": {}, "a": {}, "b": {}, "c": {}}})";
  const std::string text = R"({"a":"0123456789","b":22,"c":333,"t":4444})";
  for (std::size_t budget = 11; budget <= text.size(); ++budget) {
    const Landed landed(kSchema, text, budget);
    EXPECT_EQ(landed.value["t"], 4444) << landed.output.text;
    for (const std::string key : {"a", "b", "c"}) {
      // The scripted model comes to `c` only if a draft gets that far.
      if (key == "c" && budget < 32) continue;
      if (key == "b" && budget < 24) continue;
      EXPECT_NE(std::ranges::count(landed.steered, "/" + key) == 1, landed.value.contains(key))
          << key << " in " << landed.output.text << " at " << budget;
    }
  }
}

TEST(Landing, DropsALongIdentifierWhole) {
  const std::string id = '"' + std::string(64, 'q') + '"';
  const std::string ids = "[" + id + "," + id + "," + id + "," + id + "]";
  for (std::size_t budget = 80; budget < 205; budget += 3) {
    const Landed landed(R"({"type": "array"})", ids, budget);
    for (const Json& item : landed.value) EXPECT_EQ(item.dump(), id) << budget;
    EXPECT_EQ(landed.value.size(), (budget - 2) / 67) << budget;
  }
  const Landed member(R"({"required": ["n"]})", R"({"n":1,"sha":)" + id + "}", 70);
  EXPECT_EQ(member.output.text, R"({"n":1})");
}

constexpr std::string_view kNote = R"({"type": "object", "required": ["note", "sum"],
    "properties": {"note": {"type": "string"}, "sum": {"type": "integer"}}})";

TEST(Landing, EndsAFreeStringBetweenWords) {
  const std::string note = "the tide came in over the flats and went out again before the dawn";
  const std::string text = R"({"note":")" + note + R"(","sum":987654})";
  for (std::size_t budget = 27; budget < note.size() + 20; ++budget) {
    const Landed landed(kNote, text, budget);
    EXPECT_THAT(note, StartsWith(landed.value["note"].get<std::string>() + " ")) << budget;
    EXPECT_EQ(landed.value["sum"], 987654) << budget;
    EXPECT_EQ(landed.steered, Pointers{"/note"}) << budget;
  }
}

TEST(Landing, CutsANumberOnlyWhenThereIsNoOtherWay) {
  const Landed landed(kNote, R"({"note": "DE44 5001", "sum": 987654})", 26);
  EXPECT_EQ(landed.value["note"], "DE44 5001");
  EXPECT_THAT("987654", StartsWith(landed.value["sum"].dump()));
  EXPECT_EQ(landed.steered, Pointers{"/sum"});
}

TEST(Landing, NeverShortensOneLiteralIntoAnother) {
  const Landed landed(R"({"type": "object", "required": ["a", "b"], "properties": {
                          "a": {"enum": ["New", "New York"]}, "b": {"type": "integer"}}})",
                      R"({"a":"New York","b":12345678})", 23);
  EXPECT_EQ(landed.value["a"], "New York");
  EXPECT_EQ(landed.steered, Pointers{"/b"});
}

TEST(Landing, StreamsAllButTheEndOfALongOutput) {
  Rig rig(prefers({"1,", "[", "1", "]"}), kRewinds);
  rig.model.pause_after(400);
  Generation generation = rig.generator.start(rig.schema(R"({"type": "array"})", 500));
  std::string text;
  while (text.size() < 2 * 390) text += generation.next().text;
  rig.model.resume();
  text += generation.result().text;
  EXPECT_GE(Json::parse(text).size(), 495);
}

TEST(Landing, ReportsLengthOnlyIfAValueChanged) {
  Rig rig(copies(R"("abc")"));
  GenerationRequest request = rig.schema(R"({"type": "string"})", 6);
  request.on_limit = OnLimit::kReport;
  EXPECT_EQ(rig.run(request).finish->reason, FinishReason::kEndToken);
  request.max_tokens = 4;
  const Output output = rig.run(request);
  EXPECT_TRUE(Json::accept(output.text));
  EXPECT_EQ(output.finish->reason, FinishReason::kLength);
}

TEST(Landing, CanBeTurnedOff) {
  Rig rig(copies(kEightAmounts));
  GenerationRequest request = rig.schema(kAmounts, 50);
  request.soft_landing = false;
  const Output output = rig.run(request);
  EXPECT_NE(Json::parse(output.text)["total"], 44563);
  EXPECT_EQ(output.finish->steered, Pointers{""});
  EXPECT_LE(rig.model.passes().size(), 50);
}

TEST(Landing, DropsATrailingSectionWholeAndLandsInsideTheFirst) {
  const std::string call = R"(<c>{"note":"a","sum":123456}</c>)";
  Rig rig(copies(call + call), kRewinds);
  GenerationRequest request = Rig::free(0);
  request.sections = {.kinds = {{"<c>", "<c>", rig.compiler.json_schema(kNote), "</c>"}},
                      .max_count = 9};
  for (std::size_t budget = call.size() + 1; budget <= 2 * call.size(); ++budget) {
    request.max_tokens = budget;
    const Output output = rig.run(request);
    ASSERT_EQ(output.sections.size(), 1) << budget;
    EXPECT_EQ(Json::parse(output.sections[0].text)["sum"], 123456);
    EXPECT_EQ(output.finish->steered, Pointers{""});
  }
  request.max_tokens = call.size() - 4;
  EXPECT_EQ(rig.run(request).finish->steered, (Pointers{"/sum", ""}));
  request.max_tokens = 5;
  const Output none = rig.run(request);
  EXPECT_TRUE(none.sections.empty() && none.text.empty());
  EXPECT_EQ(none.finish->steered, Pointers{""});
}

/// Random logits, but with punctuation likely enough for documents to end.
void babbles_json(const Context& context, std::span<float> logits) {
  babbles()(context, logits);
  for (const char byte : std::string_view("\"\"[]{}, 1")) logits[token({&byte, 1})] += 1.5F;
}

TEST(Landing, IsValidFaithfulAndHonestOnRandomSchemas) {
  Rig rig(babbles_json, kRewinds);
  std::size_t steered = 0;
  for (test::Random& random : test::random_cases(120)) {
    const test::RandomSchema schema = test::random_schema(random, test::Scale::kSmall);
    SCOPED_TRACE(schema.describe());
    GenerationRequest request = Rig::free(150);
    request.sampling = {.seed = random.seed(), .frequency_penalty = 0.1F};
    try {
      request.constraint = rig.compiler.json_schema(schema.text, schema.options);
    } catch (const ConstraintError&) {
      continue;
    }
    const Output wanted = rig.run(request);
    if (wanted.finish->budget_steered) continue;
    conformance::Validator validator(schema.text, schema.options);
    const std::size_t least = request.constraint->min_tokens();
    for (const std::size_t budget :
         {least, (least + wanted.tokens) / 2, wanted.tokens - 1, wanted.tokens}) {
      request.max_tokens = std::max(budget, least);
      const Output output = rig.run(request);
      SCOPED_TRACE(wanted.text + " within " + std::to_string(budget) + " is " + output.text);
      EXPECT_LE(output.tokens, request.max_tokens);
      EXPECT_NE(validator.judge(output.text).verdict, conformance::Verdict::kInvalid);
      EXPECT_TRUE(budget < wanted.tokens || output.text == wanted.text);
      const bool is_changed =
          nlohmann::json::parse(wanted.text) != nlohmann::json::parse(output.text);
      EXPECT_TRUE(is_changed ? output.finish->budget_steered
                             : output.text != wanted.text || !output.finish->budget_steered);
      steered += is_changed ? 1 : 0;
    }
  }
  EXPECT_GT(steered, 50);
}

}  // namespace
}  // namespace maskwright::testing
