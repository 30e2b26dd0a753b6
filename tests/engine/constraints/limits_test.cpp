// What happens at the limits of a compile, and of an output.
#include "grammar/base/limits.h"

#include <algorithm>

#include "engine/observed_compiler.h"
#include "grammar/json/document.h"
#include "tests/engine/constraints/byte_compiler.h"

namespace maskwright::test {
namespace {

constexpr int kDepth = grammar::limits::kOutputDepth;

/// Definitions d0 to d`count`, in each of which but the last "@" refers to the next.
std::string chain(const std::string& link, int count) {
  std::string schema = R"({"$ref":"#/$defs/d0","$defs":{)";
  for (int i = 0; i < count; ++i) {
    std::string body = link;
    for (std::size_t at = body.find('@'); at != std::string::npos; at = body.find('@'))
      body.replace(at, 1, R"({"$ref":"#/$defs/d)" + std::to_string(i + 1) + "\"}");
    schema += "\"d" + std::to_string(i) + "\":" + body + ",";
  }
  return schema + "\"d" + std::to_string(count) + R"(":{"const":1}}})";
}

TEST(Compiler, RefusesWhatIsPastALimit) {
  expect_refusals({
      {R"({"type":"string","minLength":1e12})", "limit #/minLength"},
      {R"({"maximum":1e-5000})", "limit #/maximum"},
      {R"({"type":"object","minProperties":100000})", "limit #"},
      {R"({"maxLength":1e30,"maxItems":1e30,"maxProperties":1e30})", "none"},
  });
  EXPECT_EQ(refusal(repeated(R"({"not":)", 100'000) + "{}" + repeated("}", 100'000)), "limit #");
  EXPECT_TRUE(refusal(chain(R"({"allOf":[@],"minimum":0})", 5000)).starts_with("limit #/$defs/"));
  EXPECT_EQ(refusal(R"({"enum":[)" + repeated("0,", 2'000'000) + "0]}"), "limit #");
  const Constraint doubling =
      byte_compiler().json_schema(chain(R"({"type":"array","items":@,"minItems":2})", 100));
  EXPECT_EQ(refusal([&] { doubling.matcher(1000); }), "limit #");
}

TEST(Compiler, CountsTheWorkOfTextThatItUsesOften) {
  const std::string long_text = repeated("a", 200'000);
  std::string uses;
  for (int i = 0; i < 2000; ++i)
    uses += R"({"$ref":"#/$defs/long","minimum":)" + std::to_string(i) + "},";
  const auto is_past_a_limit = [&](const std::string& definition) {
    return refusal(R"({"prefixItems":[)" + uses + R"({}],"$defs":{"long":)" + definition + "}}")
        .starts_with("limit #");
  };
  EXPECT_TRUE(is_past_a_limit(R"({"const":")" + long_text + "\"}"));
  EXPECT_TRUE(is_past_a_limit(R"({"required":[")" + long_text + "\"]}"));
  EXPECT_EQ(refusal(R"({"$id":")" + long_text + "\"}"), "limit #/$id");
}

TEST(Compiler, LeavesOutUnnamedKeysThatMustBeLong) {
  const auto with_keys_of = [](int length) {
    return byte_compiler().json_schema(R"({"type":"object","propertyNames":{"minLength":)" +
                                       std::to_string(length) + "}}");
  };
  const std::string object = "{\"" + repeated("k", 257) + "\":1}";
  EXPECT_TRUE(accepts(with_keys_of(256), object));
  EXPECT_FALSE(accepts(with_keys_of(257), object));
  EXPECT_EQ(with_keys_of(257).narrowings().size(), 1);
}

TEST(Compiler, DoesNotRecurseOnDepth) {
  const Constraint deep =
      byte_compiler().json_schema(chain(R"({"type":"array","items":@,"minItems":1})", 5000));
  EXPECT_TRUE(accepts(deep, repeated("[", 5000) + "1" + repeated("]", 5000)));
  EXPECT_EQ(deep.min_tokens(), 10'002);
}

TEST(Compiler, TellsItsObserverOfLongCompiles) {
  struct Counter final : grammar::WorkObserver {
    void on_long_compile() override { ++long_compiles; }
    void on_compile_end(std::size_t steps) noexcept override { last_steps = steps; }

    int long_compiles = 0;
    std::size_t last_steps = 0;
  } counter;
  const Compiler shared(byte_vocabulary());
  const engine::ObservedCompiler compiler(shared, &counter);
  compiler.regex("(a|b)*a(a|b){3}");
  EXPECT_EQ(counter.long_compiles, 0);
  EXPECT_GT(counter.last_steps, 0);
  EXPECT_EQ(refusal([&] { compiler.regex("(a|b)*a(a|b){40}"); }), "limit #");
  EXPECT_EQ(counter.long_compiles, 1);
}

TEST(Matcher, StopsNestingAtTheLimit) {
  const auto arrays = [](int depth) { return repeated("[", depth) + repeated("]", depth); };
  expect_language("{}", {arrays(kDepth)}, {arrays(kDepth + 1)});

  Matcher matcher = after(byte_compiler().json_schema("{}"), repeated("[", kDepth));
  EXPECT_EQ(allowed_tokens(matcher, byte_vocabulary()), tokens_of("]"));
  EXPECT_TRUE(matcher.budget_binds());
  matcher.rollback(1);
  EXPECT_EQ(matcher.validate(tokens_of(R"("a", {}, [])")), 11);
}

TEST(Matcher, ClosesItsDocumentFromTheLimitOfNesting) {
  const std::initializer_list<std::pair<const char*, const char*>> cases = {
      {"{}", R"({"a":)"},
      {R"({"type":"object","required":["b"],
           "properties":{"a":{"$ref":"#"},"b":{"type":"array","items":{"type":"array"},"minItems":2}}})",
       R"({"a":)"},
      {R"({"type":["array","boolean"],"items":{"$ref":"#"},"minItems":2,"uniqueItems":true})", "["},
  };
  for (const auto& [schema, opening] : cases) {
    const Constraint constraint = byte_compiler().json_schema(schema);
    for (const std::optional<std::size_t> budget : {std::optional<std::size_t>(), {1'000'000}}) {
      std::string text = repeated(opening, kDepth - 1) + opening[0];
      Matcher matcher = after(constraint, text, budget);
      while (!matcher.can_finish()) {  // It closes only where it must, or else as soon as it can.
        const std::vector<TokenId> all = allowed_tokens(matcher, byte_vocabulary());
        ASSERT_FALSE(all.empty()) << schema;
        const std::vector<TokenId> liked = tokens_of(R"(]}",:bft)");
        const auto best = std::ranges::find_first_of(liked, all);
        const TokenId token = best != liked.end() ? *best : all.back();
        ASSERT_TRUE(matcher.accept(token));
        text += byte_vocabulary().bytes(token);
        ASSERT_LT(text.size(), 100'000) << schema;
      }
      EXPECT_NO_THROW(grammar::JsonDocument{text});
    }
  }
}

TEST(Matcher, ReportsEndlessForcedTextInPieces) {
  const Constraint constraint = byte_compiler().json_schema(
      chain(R"({"type":"array","items":@,"minItems":1000000,"maxItems":1000000})", 2),
      {.whitespace = Whitespace::kCompact});
  EXPECT_EQ(constraint.matcher().forced_bytes(),
            ("[[" + repeated("1,", 3000)).substr(0, grammar::limits::kForcedBytes));
}

}  // namespace
}  // namespace maskwright::test
