// Matcher's own contract. tests/fsm checks what its masks hold.
#include <array>
#include <limits>

#include "grammar/text/spelling.h"
#include "tests/engine/constraints/byte_compiler.h"

namespace maskwright::test {
namespace {

using Ids = std::vector<TokenId>;

Ids allowed(Matcher& matcher) { return allowed_tokens(matcher, byte_vocabulary()); }

TEST(Matcher, FillsAMaskForEachDraftPosition) {
  const Constraint constraint = byte_compiler().json_schema(R"({"items":{"enum":[1,23]}})");
  const std::size_t words = constraint.mask_words();
  Ids to_the_end = tokens_of("23]");
  to_the_end.push_back(kEndToken);
  for (const Ids& draft : {Ids{}, tokens_of("x"), tokens_of("1,24]"), to_the_end}) {
    Matcher matcher = after(constraint, "[", 9);
    const Ids before = allowed(matcher);
    std::vector<MaskWord> masks((draft.size() + 1) * words);
    const std::size_t valid = matcher.fill_draft_masks(draft, masks);
    EXPECT_EQ(valid, matcher.validate(draft));
    EXPECT_EQ(allowed(matcher), before);

    std::vector<MaskWord> expected(masks.size(), ~MaskWord{0});
    for (std::size_t i = 0; i <= valid; ++i) {
      matcher.fill_mask(std::span(expected).subspan(i * words, words));
      if (i < valid) matcher.accept(draft[i]);
    }
    EXPECT_EQ(masks, expected);
    masks.pop_back();
    EXPECT_THROW(matcher.fill_draft_masks(draft, masks), Error);
  }
}

TEST(Explain, NamesThePlaceAndWhatWasExpected) {
  const Constraint constraint = byte_compiler().json_schema(R"({
    "type": "object", "required": ["id"], "additionalProperties": false,
    "properties": {"id": {"type": "integer", "minimum": 1},
                   "a/b": {"type": "array", "items": {"enum": ["red", "rose", null]}},
                   "code": {"type": "string", "pattern": "^[a-f]+$", "maxLength": 3},
                   "set": {"items": {"type": "string"}, "uniqueItems": true}}})");
  const std::initializer_list<std::pair<const char*, const char*>> cases = {
      {"[", "at byte 0: expected `{`, but found `[`"},
      {R"({"ix)", R"(at byte 3: expected `"id"`, but found `"ix`)"},
      {R"({"id":"1")",
       R"(at byte 6 (/id): expected a number that starts with [1-9], but found `"`)"},
      {R"({"id":1 )", "at byte 8: expected `,` or `}`, but found the end"},
      {R"({"id":1,"a/b":[null,"ré)",
       R"(at byte 22 (/a~1b/1): expected `"red"` or `"rose"`, but found `"ré`)"},
      {R"({"id":1,"code":"ax)",
       R"(at byte 17 (/code): expected `"a` and then ["a-f], but found `"ax`)"},
      {R"({"id":1,"code":"abcd)", R"(at byte 19 (/code): expected `"abc"`, but found `"abcd`)"},
      {"{\"id\":1}\n", "at byte 8: expected the end, but found `\\x0A`"}};
  for (const auto& [text, message] : cases)
    EXPECT_EQ(constraint.explain(text).value_or(Rejection{}).message, message);
  const Rejection repeat = constraint.explain(R"({"id":1,"set":["[,","[,"]})").value();
  EXPECT_EQ(repeat.pointer, "/set/1");
  EXPECT_TRUE(repeat.message.ends_with("must be unique")) << repeat.message;
  EXPECT_EQ(byte_compiler().choice(Texts{"no", "yes"}).explain("")->expected, "`no` or `yes`");
}

TEST(Explain, AgreesWithTheMatcherOnDamagedOutputs) {
  Random random(1);
  int rejected = 0;
  for (const char* schema : {"true", R"({"type":"array","uniqueItems":true,"minItems":3})",
                             R"({"type":"object","required":["a","é"],"minProperties":3})",
                             R"({"type":"number","multipleOf":0.5,"maximum":40})"}) {
    const Constraint constraint = byte_compiler().json_schema(schema);
    for (int round = 0; round < 50; ++round) {
      std::string text = random_output(constraint, byte_vocabulary(), random, 40);
      EXPECT_FALSE(constraint.explain(text)) << text;
      text[random.below(text.size())] = static_cast<char>(random.below(256));
      const std::optional<Rejection> rejection = constraint.explain(text);
      ASSERT_EQ(!rejection, accepts(constraint, text)) << text;
      if (!rejection) continue;
      ++rejected;
      EXPECT_EQ(rejection->offset, constraint.matcher().validate(tokens_of(text))) << text;
      EXPECT_NE(rejection->expected, "") << text;
      EXPECT_TRUE(grammar::decode_utf8(rejection->message)) << rejection->message;
    }
  }
  EXPECT_GT(rejected, 100);
}

TEST(Explain, TellsTheKindsOfRefusedTokenApart) {
  Matcher matcher = after(byte_compiler().regex("a(b|cde)"), "a", 3);
  const auto why = [&](TokenId token) {
    return matcher.explain(token).value_or(Rejection{}).message;
  };
  EXPECT_EQ(why(tokens_of("b")[0]), "");
  EXPECT_EQ(why(tokens_of("x")[0]), "at byte 1: expected [b] or `cde`, but found `x`");
  EXPECT_TRUE(why(tokens_of("c")[0]).ends_with("within max_tokens"));
  EXPECT_TRUE(why(kEndToken).ends_with("found the end"));
  EXPECT_TRUE(why(-1).ends_with("outside the vocabulary"));
  EXPECT_TRUE(matcher.accept(tokens_of("b")[0]) && matcher.accept(kEndToken));
  EXPECT_TRUE(why(tokens_of("b")[0]).starts_with("the output has ended"));
}

TEST(Matcher, ChangesNothingWhenItRefuses) {
  const Vocabulary vocabulary(tiny_tokens("abc", {"", "abb"}), {kEndToken});
  Matcher matcher = Compiler(vocabulary).regex("abc").matcher();
  for (const TokenId token : {kEndToken, 2, 4, 5, 6, -1, std::numeric_limits<TokenId>::max()})
    EXPECT_FALSE(matcher.accept(token)) << token;
  EXPECT_EQ(allowed_tokens(matcher, vocabulary), Ids{1});
  EXPECT_THROW(matcher.rollback(1), Error);
}

TEST(Matcher, AllowsOnlyEndTokensAfterTheEnd) {
  const Vocabulary vocabulary({"a", "a", "</s>"}, {1, 2});
  Matcher matcher = Compiler(vocabulary).regex("a+").matcher(3);
  EXPECT_EQ(allowed_tokens(matcher, vocabulary), Ids{0});
  ASSERT_TRUE(matcher.accept(0));
  EXPECT_TRUE(matcher.can_finish());
  EXPECT_FALSE(matcher.finished());
  for (const TokenId end : {1, 2, 2}) {
    ASSERT_TRUE(matcher.accept(end));
    EXPECT_TRUE(matcher.finished());
    EXPECT_EQ(allowed_tokens(matcher, vocabulary), (Ids{1, 2}));
    EXPECT_FALSE(matcher.accept(0));
    EXPECT_FALSE(matcher.budget_binds());
  }
  matcher.rollback(3);
  EXPECT_FALSE(matcher.finished());
  EXPECT_EQ(allowed_tokens(matcher, vocabulary), (Ids{0, 1, 2}));
}

TEST(Matcher, RefusesAMaskOfTheWrongSize) {
  Matcher matcher = byte_compiler().regex("a").matcher();
  for (const std::size_t words : {std::size_t{0}, byte_vocabulary().mask_words() + 1}) {
    std::vector<MaskWord> mask(words);
    EXPECT_THROW(matcher.fill_mask(mask), Error);
  }
}

TEST(Matcher, ForksShareNoKeys) {
  Matcher original = after(byte_compiler().json_schema("{}"), R"({"a":1,")");
  Matcher fork = original.fork();
  for (const TokenId token : tokens_of(R"(b":2,")")) ASSERT_TRUE(fork.accept(token));
  EXPECT_EQ(fork.validate(tokens_of("b\"")), 1);
  EXPECT_EQ(original.validate(tokens_of("b\"")), 2);
  fork.rollback(12);
  EXPECT_EQ(fork.validate(tokens_of("a\"")), 2);
  EXPECT_EQ(original.validate(tokens_of("a\"")), 1);
}

TEST(Matcher, RollsBackToEveryPlaceOfALongOutput) {
  std::string text = "[";
  for (int i = 0; i < 12; ++i)
    text += R"({"a key)" + std::to_string(i) + R"(":[["text",1.5],{"k":null}],"b":"x"},)";
  const std::vector<TokenId> tokens = tokens_of(text + "1]");
  Matcher matcher =
      byte_compiler().json_schema(R"({"uniqueItems":true})").matcher(tokens.size() + 1);
  std::vector<Ids> masks;
  for (const TokenId token : tokens) {
    masks.push_back(allowed(matcher));
    ASSERT_TRUE(matcher.accept(token));
  }
  for (std::size_t kept = tokens.size(); kept-- > 0;) {
    matcher.rollback(1);
    ASSERT_EQ(allowed(matcher), masks[kept]) << kept;
    ASSERT_EQ(matcher.fork().validate(std::span(tokens).subspan(kept)), tokens.size() - kept);
  }
}

TEST(Matcher, KnowsTheForcedBytes) {
  const Constraint choice = byte_compiler().choice(Texts{"café", "cafè", "cafés!"});
  EXPECT_EQ(after(choice, "").forced_bytes(), "caf\xC3");
  EXPECT_EQ(after(choice, "café").forced_bytes(), "");
  EXPECT_EQ(after(choice, "cafés").forced_bytes(), "!");
  const Constraint object =
      byte_compiler().json_schema(R"({"properties":{"name":{}},"required":["name"]})");
  EXPECT_EQ(after(object, "{\"").forced_bytes(), "name\"");
}

TEST(Matcher, NeedsExactlyMinTokens) {
  const Constraint constraint = byte_compiler().json_schema(R"({"type":"array","minItems":2})");
  EXPECT_EQ(constraint.min_tokens(), 6);
  for (const std::size_t budget : {0, 1, 5})
    EXPECT_EQ(refusal([&] { constraint.matcher(budget); }), "budget #");
  Matcher tight = after(constraint, "[1", 6);
  EXPECT_EQ(allowed(tight), tokens_of(","));
  EXPECT_TRUE(tight.budget_binds());
  EXPECT_FALSE(after(constraint, "[1", std::numeric_limits<std::size_t>::max()).budget_binds());
  EXPECT_EQ(byte_compiler().regex("a*").min_tokens(), 1);
}

TEST(Matcher, FitsABudgetThatOnlyLongTokensMeet) {
  const Vocabulary vocabulary(tiny_tokens(R"({}":a1)", {R"({"a":)", "1}"}), {kEndToken});
  const Constraint constraint = Compiler(vocabulary).json_schema(R"({"const":{"a":1}})");
  EXPECT_EQ(constraint.min_tokens(), 3);
  EXPECT_EQ(constraint.matcher(3).validate(Ids{7, 8, kEndToken}), 3);
}

TEST(Matcher, KeepsToALayout) {
  const std::string compact = R"({"a":[1,[],{}],"b":" "})";
  const std::string indented = "{\n \"a\": [\n  1,\n  [],\n  {}\n ],\n \"b\": \" \"\n}";
  expect_language("{}", {compact}, {indented, "[1, 2]"}, {.whitespace = Whitespace::kCompact});
  expect_language("{}", {indented}, {compact, "[\n]", "[\n  1\n]"},
                  {.whitespace = Whitespace::kIndent, .indent = 1});
  expect_language("{}", {"[\n  1\n]"}, {indented}, {.whitespace = Whitespace::kIndent});
}

TEST(Matcher, ComparesUniqueItemsByValue) {
  expect_language(R"({"uniqueItems":true})",
                  {R"([1,"1",[1],{"1":1},true,10,1.5])", R"([[1,2],[2,1],[[1],2],[[1,2]]])",
                   R"([{"a":1,"b":2},{"a":2,"b":1},{"a":{"b":2}}])", "[[1,1]]", "[[],{},[[]]]"},
                  {"[1,1.0]", "[0,-0]", "[0.0,-0.0]", "[10,1e1]", "[1.5,1.50]", "[[1], [ 1.0 ]]",
                   "[0.1,0.10000000000000000001]", R"(["a","\u0061"])", R"(["/","\/"])",
                   R"([{"a":1,"b":[]},{"b":[],"a":1}])", "[null,1,null]"},
                  {.key_order = KeyOrder::kAny});
  expect_language(R"({"uniqueItems":true,"items":{"enum":[1e1,10.00,0.50,0.5,-0,0]}})",
                  {"[10,0.5,0]"}, {"[1e1,10]", "[10.00,10]", "[0.50,0.5]", "[-0,0]"});
}

TEST(Matcher, FindsTheLastUnusedItem) {
  Matcher matcher =
      after(byte_compiler().json_schema(
                R"({"uniqueItems":true,"items":{"type":"integer","minimum":1,"maximum":999}})"),
            "[");
  for (int item = 1; item < 999; ++item) {
    for (const TokenId token : tokens_of(std::to_string(item) + ","))
      ASSERT_TRUE(matcher.accept(token)) << item;
  }
  EXPECT_EQ(matcher.validate(tokens_of("999,")), 3);
}

TEST(Matcher, KeepsItsBudgetThroughATokenThatStartsInsideACharacter) {
  const std::string opener = "\xA9\"," + std::string(30, '[');
  const Vocabulary vocabulary(tiny_tokens("[]\",\xC3\xA9", {opener}), {kEndToken});
  const auto id_of = [&](std::string_view text) {
    TokenId token = 0;
    while (vocabulary.bytes(token) != text) ++token;
    return token;
  };
  const Constraint constraint =
      Compiler(vocabulary).json_schema(R"({"type":["array","string"],"items":{"$ref":"#"}})");
  const Ids tokens{id_of("["), id_of("\""), id_of("\xC3"), id_of(opener)};
  EXPECT_EQ(constraint.matcher(30).validate(tokens), 3);
  EXPECT_EQ(constraint.matcher(40).validate(tokens), 4);
}

TEST(Matcher, BoundsWhitespace) {
  expect_language("{}", {"[1, 2]", "{\n  \"a\": [\r\n\t1 ]\n}"},
                  {" 1", "1 ", "[]\n", "[" + std::string(500, ' ') + "]",
                   "[" + std::string(500, '\n') + "]", "[\f]", "[1,]", "[1 2]", "[}", "{,}"});
}

}  // namespace
}  // namespace maskwright::test
