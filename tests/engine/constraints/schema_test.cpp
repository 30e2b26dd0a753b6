// Random schemas against the validator, which shares no logic with the automata.
//
// Every small document shows that a constraint is neither wider than its schema nor, unless it says
// so, narrower. Random outputs look for invalid documents of any size and spelling.
#include <algorithm>
#include <bit>

#include "conformance/validator/validator.h"
#include "tests/engine/constraints/byte_compiler.h"
#include "tests/grammar/random_schema.h"

namespace maskwright::test {
namespace {

using conformance::Validator;
using conformance::Verdict;

/// One value, with its keys in every order.
using Document = Texts;
using Documents = std::vector<Document>;

/// Adds every way to write `parts` in this order.
void add_spellings(const Documents& parts, const char* brackets, Document& spellings) {
  Texts texts{{brackets[0]}};
  for (const Document& part : parts) {
    Texts longer;
    for (const std::string& text : texts) {
      for (const std::string& spelling : part)
        longer.push_back(std::string(text).append(text.size() > 1 ? "," : "").append(spelling));
    }
    texts = std::move(longer);
  }
  for (const std::string& text : texts) spellings.push_back(text + brackets[1]);
}

std::vector<Documents> all_tuples(const Documents& values, std::size_t size) {
  if (size == 0) return {{}};
  std::vector<Documents> tuples;
  for (const Documents& shorter : all_tuples(values, size - 1)) {
    for (const Document& value : values) tuples.emplace_back(shorter).push_back(value);
  }
  return tuples;
}

void add_arrays(const Documents& values, std::size_t size, Documents& documents) {
  for (const Documents& items : all_tuples(values, size))
    add_spellings(items, "[]", documents.emplace_back());
}

void add_objects(const Texts& keys, const Documents& values, int size, Documents& documents) {
  for (unsigned chosen = 0; chosen < 1U << keys.size(); ++chosen) {
    if (std::popcount(chosen) != size) continue;
    for (Documents members : all_tuples(values, size)) {
      for (std::size_t key = 0, member = 0; key < keys.size(); ++key) {
        if ((chosen >> key & 1U) == 0) continue;
        for (std::string& text : members[member++]) text.insert(0, json_string(keys[key]) + ":");
      }
      Document& object = documents.emplace_back();
      std::ranges::sort(members);
      do {
        add_spellings(members, "{}", object);
      } while (std::ranges::next_permutation(members).found);
    }
  }
}

/// The larger a container is, the fewer values its children range over.
Documents small_documents() {
  Documents values = {{"1"},   {R"("a")"}, {"{}"},    {"[]"}, {"null"}, {"0"},          {R"("ab")"},
                      {"[1]"}, {"0.5"},    {R"("")"}, {"-1"}, {"2"},    {R"({"a":1})"}, {"true"}};
  values.push_back({R"({"a":1,"b":"a"})", R"({"b":"a","a":1})"});
  const auto first = [&](int count) { return Documents(values.begin(), values.begin() + count); };
  const Documents paired = values;
  for (const char* text : {"false", "-3", "-2", "-1.5", "-0.5", "0.25", "1.5", "3", "6", "10", "12",
                           "20", "[1,1]", R"(["a",0,[]])", "[[1]]", R"({"b":{"a":{}}})"}) {
    values.push_back({text});
  }
  for (const char* text : {"b", "c", "aa", "ba", "aab", "abab", "é", "\n", "\"", "1"})
    values.push_back({json_string(text)});

  Documents documents = values;
  add_arrays(values, 1, documents);
  add_arrays(paired, 2, documents);
  add_arrays(first(4), 3, documents);
  add_arrays(first(2), 4, documents);
  add_objects({"a", "b", "ab", "c", "", "é"}, paired, 1, documents);
  add_objects({"aa", "ba", "aab", "1"}, first(3), 1, documents);
  add_objects({"a", "b", "ab", "c", "", "é"}, first(4), 2, documents);
  add_objects({"a", "b", "ab", "c", ""}, first(2), 3, documents);
  add_objects({"a", "b", "ab", "c"}, first(1), 4, documents);
  return documents;
}

/// What became of a schema.
struct Outcome {
  Outcome(const Compiler& compiler, const RandomSchema& schema) {
    try {
      constraint = compiler.json_schema(schema.text, schema.options);
      is_exact = constraint->narrowings().empty();
    } catch (const ConstraintError& error) {
      EXPECT_NE(error.code(), ErrorCode::kInvalid) << error.what();
      is_exact = error.code() == ErrorCode::kUnsatisfiable;
    }
  }

  std::optional<Constraint> constraint;  // Nothing if it was refused.
  bool is_exact = false;                 // Or said to be unsatisfiable.
};

testing::AssertionResult agrees(const Outcome& outcome, const SchemaOptions& options,
                                const Documents& documents, const std::vector<bool>& validities) {
  std::optional<Matcher> matcher;
  if (outcome.constraint) matcher = outcome.constraint->matcher();
  const auto is_accepted = [&](const std::string& text) {
    std::vector<TokenId> tokens = tokens_of(laid_out(text, options));
    tokens.push_back(kEndToken);
    return matcher && matcher->validate(tokens) == tokens.size();
  };
  for (std::size_t i = 0; i < documents.size(); ++i) {
    const Document& document = documents[i];
    const auto accepted = std::ranges::count_if(document, is_accepted);
    const auto needed = options.key_order == KeyOrder::kAny ? std::ssize(document) : 1;
    if (!validities[i] && accepted > 0)
      return testing::AssertionFailure() << "it accepts the invalid " << document[0];
    if (validities[i] && outcome.is_exact && accepted < needed)
      return testing::AssertionFailure() << "it refuses the valid " << document[0];
  }
  return testing::AssertionSuccess();
}

void expect_valid_outputs(const Vocabulary& vocabulary, Scale scale, std::size_t count) {
  const Compiler compiler(vocabulary, 0);
  std::vector<Random> cases = random_cases(count);
  std::size_t valid = 0;
  for (Random& random : cases) {
    const RandomSchema schema = random_schema(random, scale);
    SCOPED_TRACE(testing::Message() << "seed " << random.seed() << ": " << schema.describe());
    const Outcome outcome(compiler, schema);
    if (!outcome.constraint) continue;
    Validator validator(schema.text, schema.options);
    for (const std::size_t spare : {0, 2, 6, 12, 25, 50}) {
      const std::string output = random_output(*outcome.constraint, vocabulary, random, spare);
      const bool is_led = schema.options.leading_space && output.find_first_of(" \n") == 0;
      EXPECT_EQ(output.substr(is_led ? 1 : 0),
                laid_out(output.substr(is_led ? 1 : 0), schema.options));
      const conformance::Judgement judgement = validator.judge(output);
      EXPECT_NE(judgement.verdict, Verdict::kInvalid) << output << ": " << judgement.reason;
      if (judgement.verdict != Verdict::kValid) break;
      ++valid;
    }
  }
  EXPECT_GT(valid, 3 * cases.size());
}

/// Narrowing or refusing every schema would agree too, so `least_exact` percent must be neither.
void expect_agreement(Scale scale, std::size_t count, std::size_t least_exact) {
  const Documents documents = small_documents();
  const Compiler compiler(byte_vocabulary(), 0);
  std::vector<Random> cases = random_cases(count);
  std::size_t exact = 0;
  std::size_t unsatisfiable = 0;
  for (Random& random : cases) {
    RandomSchema schema = random_schema(random, scale);
    Validator validator(schema.text, schema.options);
    std::vector<bool> validities;
    for (const Document& document : documents) {
      const conformance::Judgement judgement = validator.judge(document[0]);
      ASSERT_NE(judgement.verdict, Verdict::kCannotJudge) << schema.text << judgement.reason;
      validities.push_back(judgement.verdict == Verdict::kValid);
    }
    schema.options.extra_keys = ExtraKeys::kAllow;
    for (const KeyOrder order : {KeyOrder::kSchema, KeyOrder::kRequired, KeyOrder::kAny}) {
      schema.options.key_order = order;
      SCOPED_TRACE(testing::Message() << "seed " << random.seed() << ": " << schema.describe());
      const Outcome outcome(compiler, schema);
      EXPECT_TRUE(agrees(outcome, schema.options, documents, validities));
      if (outcome.is_exact) ++(outcome.constraint ? exact : unsatisfiable);
    }
  }
  EXPECT_GT(exact + unsatisfiable, 3 * cases.size() * least_exact / 100);
  EXPECT_GT(unsatisfiable, 0);
}

TEST(RandomSchemas, AgreeWithTheValidatorOnEverySmallDocument) {
  expect_agreement(Scale::kSmall, 500, 85);
}

TEST(RandomSchemas, AgreeWithTheValidatorOnUniqueItems) {
  expect_agreement(Scale::kUnique, 150, 60);
}

TEST(RandomSchemas, AreNeverRefusedForTheirKeyOptions) {
  const Compiler compiler(byte_vocabulary(), 0);
  for (Random& random : random_cases(1500)) {
    RandomSchema schema = random_schema(random, random.one_in(3) ? Scale::kUnique : Scale::kSmall);
    schema.options.key_order = KeyOrder::kSchema;
    schema.options.extra_keys = ExtraKeys::kAllow;
    const bool compiles = Outcome(compiler, schema).constraint.has_value();
    schema.options.key_order = KeyOrder::kRequired;
    schema.options.extra_keys = ExtraKeys::kForbid;
    EXPECT_EQ(Outcome(compiler, schema).constraint.has_value(), compiles) << schema.describe();
  }
}

TEST(RandomSchemas, GiveValidOutputsByteByByte) {
  expect_valid_outputs(byte_vocabulary(), Scale::kUnique, 200);
  expect_valid_outputs(byte_vocabulary(), Scale::kSmall, 300);
}

TEST(RandomSchemas, GiveValidOutputsFromFragments) {
  Random random(0);
  expect_valid_outputs({fragment_tokens(random, 200), {kEndToken}}, Scale::kSmall, 500);
}

TEST(RandomSchemas, GiveValidOutputsFromWords) {
  Random random(0);
  expect_valid_outputs({wordy_tokens(random, 300), {kEndToken}}, Scale::kWordy, 200);
}

}  // namespace
}  // namespace maskwright::test
