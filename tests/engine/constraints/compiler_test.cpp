// What Compiler refuses or narrows, and its cache.
#include <atomic>
#include <latch>
#include <thread>

#include "engine/constraint_cache.h"
#include "tests/engine/constraints/byte_compiler.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::test {
namespace {

using engine::ConstraintCache;

std::string repeated(const std::string& text, int count) {
  std::string all;
  for (; count > 0; --count) all += text;
  return all;
}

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

void expect_refusals(std::initializer_list<std::pair<const char*, const char*>> cases) {
  for (const auto& [schema, expected] : cases) EXPECT_EQ(refusal(schema), expected) << schema;
}

/// Calls work(i) on `count` threads at once.
void in_parallel(int count, const std::function<void(int)>& work) {
  std::latch ready(count);
  std::vector<std::jthread> threads;
  threads.reserve(count);
  for (int i = 0; i < count; ++i) {
    threads.emplace_back([&, i] {
      ready.arrive_and_wait();
      work(i);
    });
  }
}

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

TEST(Compiler, RefusesWhatIsPastALimit) {
  expect_refusals({
      {R"({"type":"string","minLength":1e12})", "limit #/minLength"},
      {R"({"maximum":1e-5000})", "limit #/maximum"},
      {R"({"type":"object","minProperties":100000})", "limit #"},
      {R"({"maxLength":1e30,"maxItems":1e30,"maxProperties":1e30})", "none"},
  });
  EXPECT_EQ(refusal(repeated(R"({"not":)", 100'000) + "{}" + repeated("}", 100'000)), "limit #");
  EXPECT_TRUE(refusal(chain(R"({"allOf":[@],"minimum":0})", 5000)).starts_with("limit #/$defs/"));
  const Constraint doubling =
      byte_compiler().json_schema(chain(R"({"type":"array","items":@,"minItems":2})", 100));
  EXPECT_EQ(refusal([&] { doubling.matcher(1000); }), "limit #");
}

TEST(Compiler, DoesNotRecurseOnDepth) {
  const Constraint deep =
      byte_compiler().json_schema(chain(R"({"type":"array","items":@,"minItems":1})", 5000));
  EXPECT_TRUE(accepts(deep, repeated("[", 5000) + "1" + repeated("]", 5000)));
  EXPECT_EQ(deep.min_tokens(), 10'002);
  expect_language("{}", {repeated(R"([{"a":)", 20'000) + "1" + repeated("}]", 20'000)}, {});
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

TEST(Compiler, GivesThreadsTheOutputsOfOne) {
  Random words(0);
  const Vocabulary vocabulary(wordy_tokens(words, 1000), {kEndToken});
  const auto outputs = [&](const Compiler& compiler) {
    Texts texts;
    for (Random& random : random_cases(40)) {
      const RandomSchema schema = random_schema(random, Scale::kWordy);
      texts.push_back(refusal([&] {
        const Constraint constraint = compiler.json_schema(schema.text, schema.options);
        texts.push_back(random_output(constraint, vocabulary, random, 10));
      }));
    }
    return texts;
  };
  const Compiler shared(vocabulary);
  std::vector<Texts> by_thread(4);
  in_parallel(4, [&](int i) { by_thread[i] = outputs(shared); });
  const Texts alone = outputs(Compiler(vocabulary, 0));
  for (const Texts& texts : by_thread) EXPECT_EQ(texts, alone);
}

class Cache : public testing::Test {
 protected:
  ConstraintCache::AutomatonPtr compile() {
    ++compiles;
    return std::make_shared<fsm::Automaton>(tables,
                                            grammar::grammar_from_regex("a+", tables->alphabet));
  }
  ConstraintCache::AutomatonPtr get(ConstraintCache& cache, const char* key) {
    return cache.get(key, [&] { return compile(); });
  }

  std::shared_ptr<const fsm::TokenTables> tables =
      std::make_shared<const fsm::TokenTables>(byte_tokens(), std::vector{kEndToken});
  std::atomic<int> compiles = 0;
};

TEST_F(Cache, EvictsTheLeastRecentlyUsed) {
  ConstraintCache roomy(1U << 20U);
  get(roomy, "a");
  ConstraintCache cache(2 * roomy.stats().bytes);
  const auto a = get(cache, "a");
  const auto b = get(cache, "b");
  EXPECT_EQ(get(cache, "a"), a);
  get(cache, "c");
  EXPECT_EQ(cache.stats().bytes, 2 * roomy.stats().bytes);
  EXPECT_EQ(get(cache, "a"), a);
  EXPECT_NE(get(cache, "b"), b);
  const CacheStats stats = cache.stats();
  EXPECT_EQ(std::tuple(stats.hits, stats.misses, stats.evictions, stats.entries),
            std::tuple(2, 4, 2, 2));
}

TEST_F(Cache, WithNoRoomKeepsNothing) {
  ConstraintCache cache(0);
  const auto first = get(cache, "a");
  EXPECT_NE(get(cache, "a"), first);
  EXPECT_EQ(cache.stats().bytes, 0);
}

TEST_F(Cache, CompilesOnceForConcurrentCallers) {
  ConstraintCache cache(1U << 20U);
  std::latch calling(4);
  std::vector<ConstraintCache::AutomatonPtr> results(4);
  in_parallel(4, [&](int i) {
    calling.count_down();
    results[i] = cache.get("a", [&] {
      calling.wait();
      return compile();
    });
  });
  EXPECT_EQ(compiles, 1);
  for (const auto& result : results) EXPECT_EQ(result, results[0]);
}

TEST_F(Cache, ServesOtherKeysDuringACompile) {
  ConstraintCache cache(0);
  cache.get("slow", [&] {
    std::jthread([&] { get(cache, "other"); }).join();
    return compile();
  });
  EXPECT_EQ(compiles, 2);
}

TEST_F(Cache, PassesOnAFailureAndForgetsIt) {
  ConstraintCache cache(1U << 20U);
  const auto fail = []() -> ConstraintCache::AutomatonPtr {
    throw ConstraintError(ErrorCode::kInvalid, "/a", "bad");
  };
  in_parallel(4, [&](int) { EXPECT_EQ(refusal([&] { cache.get("a", fail); }), "invalid #/a"); });
  EXPECT_EQ(cache.stats().bytes, 0);
  EXPECT_NE(get(cache, "a"), nullptr);
}

}  // namespace
}  // namespace maskwright::test
