// Matcher's own contract. tests/fsm checks what its masks hold.
#include <limits>

#include "tests/engine/constraints/byte_compiler.h"

namespace maskwright::test {
namespace {

using Ids = std::vector<TokenId>;

Matcher after(const Constraint& constraint, std::string_view text,
              std::optional<std::size_t> max_tokens = std::nullopt) {
  Matcher matcher = constraint.matcher(max_tokens);
  for (const TokenId token : tokens_of(text)) EXPECT_TRUE(matcher.accept(token)) << text;
  return matcher;
}

Ids allowed(Matcher& matcher) { return allowed_tokens(matcher, byte_vocabulary()); }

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

TEST(Matcher, BoundsWhitespace) {
  expect_language("{}", {"[1, 2]", "{\n  \"a\": [\r\n\t1 ]\n}"},
                  {" 1", "1 ", "[]\n", "[" + std::string(500, ' ') + "]",
                   "[" + std::string(500, '\n') + "]", "[\f]", "[1,]", "[1 2]", "[}", "{,}"});
}

}  // namespace
}  // namespace maskwright::test
