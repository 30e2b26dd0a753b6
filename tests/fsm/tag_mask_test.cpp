// For structural tags, fast masks equal the reference mask, are never empty, and close within the
// budget, on vocabularies whose tokens span markers and bodies.
#include <map>

#include "maskwright/error.h"
#include "tests/fsm/probe.h"
#include "tests/fsm/vocabularies.h"
#include "tests/grammar/random_tag.h"

namespace maskwright::test {
namespace {

/// `tokens`, the control tokens, and pieces cut at random from outputs.
Tables with_markers(Tokens tokens, Random& random, int pieces) {
  const std::vector<std::string> outputs = tag_outputs();
  for (const std::string& output : outputs) {
    for (const char byte : output) {
      if (std::ranges::count(tokens, std::string(1, byte)) == 0) tokens.emplace_back(1, byte);
    }
  }
  for (; pieces > 0; --pieces) {
    const std::string output = random.pick(outputs);
    tokens.push_back(output.substr(random.below(output.size() - 1),
                                   random.between(2, random.one_in(2) ? 30 : 6)));
  }
  std::map<TokenId, std::string> names;
  for (const std::string& name : tag_control_names()) {
    names[static_cast<TokenId>(tokens.size())] = name;
    tokens.emplace_back();
  }
  return std::make_shared<const fsm::TokenTables>(
      std::move(tokens), std::vector{kEndToken, names.rbegin()->first}, names);
}

void walk_tags(const std::vector<Tables>& vocabularies, std::size_t count) {
  std::vector<Random> cases = random_cases(count);
  std::size_t compiled = 0;
  for (Random& random : cases) {
    const std::string tag = random_tag(random);
    const std::size_t vocabulary = random.below(vocabularies.size());
    SCOPED_TRACE(testing::Message()
                 << "seed " << random.seed() << ", vocabulary " << vocabulary << ": " << tag);
    std::optional<Subject> subject;
    try {
      subject.emplace(vocabularies[vocabulary], tag);
    } catch (const ConstraintError& error) {
      EXPECT_NE(error.code(), ErrorCode::kInvalid) << error.what();
      continue;
    }
    ++compiled;
    constexpr int kSteps = 50;
    ASSERT_TRUE(Probe(*subject, std::nullopt).walk(random, kSteps));
    for (const std::size_t spare : {0, 2, 12, 40})
      ASSERT_TRUE(Probe(*subject, subject->min_tokens() + spare).walk(random, kSteps));
  }
  EXPECT_GT(compiled, cases.size() / 2);
}

TEST(TagMasks, EqualTheReferenceWhereTokensSpanMarkersAndBodies) {
  Random random(1);
  walk_tags({with_markers(fragment_tokens(random, 80), random, 250),
             with_markers(fragment_tokens(random, 20), random, 400)},
            40);
}

TEST(TagMasks, EqualTheReferenceOnAVocabularyOfWords) {
  Random random(2);
  walk_tags({with_markers(wordy_tokens(random, 900), random, 300)}, 8);
}

TEST(TagMasks, EqualTheReferenceForEveryShortOutput) {
  const Tables tables = std::make_shared<const fsm::TokenTables>(
      tiny_tokens("<a>1[]", {"<a", "a>", "aa", "><a>", "1]<", ">[", "]a", "a<a>[1"}),
      std::vector{kEndToken});
  for (
      const char* format : {
          R"({"triggers":["<a"],"tags":[{"begin":"<a>","content":{"json_schema":{"type":"array"}},"end":"a>"}]})",
          R"({"triggers":["aa"],"tags":[{"begin":"aa>","content":{"pattern":"1+"},"end":["<","1"]}]})",
          R"({"begin":"<","content":{"type":"any_text","max_tokens":2,"max_chars":3},"end":"<a>"})",
      }) {
    SCOPED_TRACE(format);
    const Subject subject(tables, R"({"format":)" + std::string(format) + "}");
    constexpr std::size_t kMostOutputs = 800;
    EXPECT_TRUE(Probe(subject, std::nullopt).explore(kMostOutputs));
    for (const std::size_t spare : {0, 1, 4})
      EXPECT_TRUE(Probe(subject, subject.min_tokens() + spare).explore(kMostOutputs));
  }
}

}  // namespace
}  // namespace maskwright::test
