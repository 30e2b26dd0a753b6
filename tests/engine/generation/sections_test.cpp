// Thinking, sections, forced text, bans on single tokens, and the prompt cache.
#include <gmock/gmock.h>

#include <nlohmann/json.hpp>
#include <numeric>
#include <random>

#include "tests/engine/generation/rig.h"

namespace maskwright::testing {
namespace {

using nlohmann::json;
using ::testing::ElementsAre;
using ::testing::FieldsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Not;

constexpr std::string_view kText = R"({"type": "object", "properties": {"a": {"type": "string"}},
                                       "required": ["a"], "additionalProperties": false})";
constexpr std::string_view kList = R"({"type": "array", "items": {"const": 1}, "minItems": 2})";
constexpr ModelCapacity kSharing = {4, 32, 2048, 8192, true};

/// Wants `text`, with the longest token first, whatever has been forced. Then it wants to end.
Script writes(std::string text) {
  return [text = std::move(text)](const Context& context, std::span<float> logits) {
    std::size_t written = 0;
    for (const TokenId token : context.output) written += spelling_of(token).size();
    const std::string_view rest = std::string_view(text).substr(std::min(written, text.size()));
    logits[token(kEnd)] = 5;
    for (TokenId token = 0; token < first_padding(); ++token) {
      if (!rest.starts_with(spelling_of(token))) continue;
      logits[token] = 10 + static_cast<float>(spelling_of(token).size());
    }
  };
}

/// Two tools, `f` and `gh`, in this framing.
GenerationRequest with_tools(const Rig& rig, const std::string& trigger, std::size_t max_tokens) {
  GenerationRequest request = Rig::free(max_tokens);
  request.sections = {.kinds = {{trigger, trigger + "f: ", rig.compiler.json_schema(kText), "};"},
                                {trigger, trigger + "gh: ", rig.compiler.json_schema(kList), "};"}},
                      .max_count = 9,
                      .separator = "\n"};
  return request;
}

std::size_t tokens_read(const ScriptedModel& model) {
  std::size_t count = 0;
  for (const ScriptedModel::Pass& pass : model.passes()) count += pass.size();
  return count;
}

TEST(Sections, FollowFreeTextAfterATriggerOfTextOrAControlToken) {
  for (const std::string& trigger : {std::string("<t>"), std::string(kAside)}) {
    const std::string first = trigger + R"(f: {"a":"x"}};)" + "\n";
    const std::string second = trigger + "gh: [1,1]};";
    Rig rig(writes(std::string("a <b ").append(first).append(second)));
    const Output output = rig.run(with_tools(rig, trigger, 99));
    EXPECT_EQ(output.text, "a <b ");
    EXPECT_THAT(output.sections,
                ElementsAre(FieldsAre(0, 0, R"({"a":"x"})"), FieldsAre(1, 1, "[1,1]")));
    EXPECT_FALSE(output.finish->budget_steered);
  }
}

TEST(Sections, TokensMayReachIntoTheBodyAndOutOfIt) {
  Rig rig(writes(R"(<t>f: {"a":"x"}};)"));
  GenerationRequest request = with_tools(rig, "<t>", 99);
  request.top_logprobs = 0;
  std::vector<std::string_view> written;
  const Output output = rig.run(request);
  written.reserve(output.logprobs.size());
  for (const StepLogprobs& step : output.logprobs)
    written.push_back(spelling_of(step.chosen.token));
  EXPECT_THAT(written,
              ElementsAre("<", "t", ">", "f", ":", " {\"", "a", "\":", "\"", "x", "\"}}", ";"));
  EXPECT_EQ(output.sections.at(0).text, R"({"a":"x"})");
}

TEST(Sections, NoTokenSlipsPastATriggerAndItsSpellingInTextIsNone) {
  Rig slipping(writes("<t>x"));
  EXPECT_EQ(slipping.run(with_tools(slipping, "<t>", 40)).sections.size(), 1);

  Rig spelling(says({"<", "|", "a", "s", "i", "d", "e", "|", ">"}));
  const Output output = spelling.run(with_tools(spelling, std::string(kAside), 40));
  EXPECT_EQ(output.text, kAside);
  EXPECT_THAT(output.sections, IsEmpty());
}

TEST(Sections, TextThatOnlyBeganATriggerIsGivenBack) {
  Rig rig(writes("ab<t"));
  EXPECT_EQ(rig.run(with_tools(rig, "<t>", 99)).text, "ab<t");

  Rig late(writes("a<t>f"));
  GenerationRequest request = with_tools(late, "<t>", 99);
  request.sections.follow_text = false;
  EXPECT_EQ(late.run(request).text, "a<t>f");
}

TEST(Sections, RunBesideAConstrainedAnswerUntilATokenTellsThemApart) {
  for (const bool calls : {false, true}) {
    Rig rig(writes(calls ? R"({"agh: [1,1]};)" : R"({"a":"gh"})"));
    GenerationRequest request = with_tools(rig, R"({"a)", 99);
    request.constraint = rig.compiler.json_schema(kText);
    const Output output = rig.run(request);
    EXPECT_EQ(output.text, calls ? "" : R"({"a":"gh"})");
    EXPECT_EQ(output.sections.size(), calls ? 1 : 0);
  }
}

TEST(Sections, AreValidAndInTimeWhateverTheModelAndTheSettings) {
  Rig rig(babbles());
  rig.model.has_tokenizer = true;
  std::mt19937 random(1);
  std::size_t calls = 0;
  for (std::uint64_t seed = 0; seed < 600; ++seed) {
    const auto coin = [&] { return random() % 2 == 0; };
    GenerationRequest request =
        with_tools(rig, coin() ? "<" : std::string(kAside), 24 + random() % 50);
    request.sections.required = coin();
    request.sections.max_count = 1 + random() % 3;
    request.sampling = {.logit_bias = {{token("<"), 3}, {token(kAside), 3}, {token("\"}}"), 3}},
                        .seed = seed};
    if (coin()) request.constraint = rig.compiler.json_schema(kList);
    if (coin()) request.reasoning = Reasoning{coin() ? "(" : "", "t>", "\n"};
    if (coin()) request.banned_tokens = {token("}"), token(" "), token("f")};
    if (coin()) request.stop = {"}", ";"};
    request.ignore_eos = coin();

    const Output output = rig.run(request);
    ASSERT_LE(output.tokens, request.max_tokens);
    ASSERT_LE(output.sections.size(), request.sections.max_count);
    for (const SectionText& section : output.sections) {
      const json body = json::parse(section.text);
      ASSERT_TRUE(section.kind == 0 ? body.at("a").is_string() : body.at(1) == 1) << section.text;
      ASSERT_EQ(output.finish->reason, FinishReason::kEndToken);
      ++calls;
    }
    if (request.sections.required) {
      ASSERT_THAT(output.sections, Not(IsEmpty()));
      ASSERT_EQ(output.text, "");
    } else if (request.constraint) {
      ASSERT_TRUE(output.sections.empty() ? json::accept(output.text) : output.text.empty());
    }
  }
  EXPECT_GT(calls, 400);
}

TEST(Sections, TheSmallestBudgetThatIsNamedWorks) {
  Rig rig(babbles());
  GenerationRequest request = with_tools(rig, "<t>", 1);
  request.sections.required = true;
  request.reasoning = Reasoning{"(", ")", "\n"};
  const std::string message = error_of([&] { rig.run(request); }).what();
  request.max_tokens = std::stoul(message.substr(message.find("at least ") + 9));
  EXPECT_EQ(rig.run(request).sections.size(), 1);
  --request.max_tokens;
  EXPECT_EQ(error_of([&] { rig.run(request); }).code(), ErrorCode::kBudget);
}

TEST(Reasoning, IsFreeAndApartAndNoStopFiresInIt) {
  Rig rig(writes("<t>hello world</t>\n[1,1]"));
  GenerationRequest request = rig.schema(kList);
  request.reasoning = Reasoning{"<t>", "</t>", "\n"};
  request.stop = {"wor"};
  request.stop_token_ids = {token("!")};
  const Output output = rig.run(request);
  EXPECT_EQ(output.reasoning, "hello world");
  EXPECT_EQ(output.text, "[1,1]");
  EXPECT_EQ(output.reasoning_tokens, 10);
  EXPECT_FALSE(output.finish->budget_steered);
}

TEST(Reasoning, ThatNeverEndsLeavesTokensForTheAnswer) {
  Rig rig(prefers({kEnd, "1,", "x", "[", "1"}));
  GenerationRequest request = rig.schema(kList, 100);
  request.reasoning = Reasoning{.end = std::string(kAside)};
  const Output halved = rig.run(request);
  EXPECT_NEAR(static_cast<double>(halved.reasoning_tokens), 50, 3);
  EXPECT_GT(json::parse(halved.text).size(), 40);
  EXPECT_TRUE(halved.finish->budget_steered);

  request.reasoning->max_tokens = 3;
  EXPECT_EQ(rig.run(request).reasoning, "1,1,1,");
}

TEST(ForcedText, TakesNoPassAndIsCutAsTheTokenizerWould) {
  Rig rig(prefers({"h", "e", "x", "y"}));
  rig.model.has_tokenizer = true;
  GenerationRequest request = rig.regex("[xy]hello world[xy]hello");
  request.top_logprobs = 1;
  const Output output = rig.run(request);
  EXPECT_EQ(output.text, "xhello worldxhello");
  EXPECT_EQ(output.tokens, 6);
  EXPECT_EQ(output.forced_tokens, 4);
  EXPECT_THAT(output.logprobs.at(2).chosen, FieldsAre(token(" world"), 0));
  EXPECT_EQ(rig.model.passes().size(), 2);

  EXPECT_EQ(rig.run(rig.regex("hello")).text, "hello");
  EXPECT_EQ(rig.model.passes().size(), 2);
}

TEST(ForcedText, StopsWhereTheModelMightWriteALongerToken) {
  Rig rig(prefers({"hello"}));
  rig.model.has_tokenizer = true;
  const Output output = rig.run(rig.regex("abhel(lo|p)"));
  EXPECT_EQ(output.text, "abhello");
  EXPECT_EQ(output.tokens, 3);
  EXPECT_EQ(output.forced_tokens, 2);
}

TEST(ForcedText, IsCutOffLikeAnyOther) {
  Rig rig(babbles());
  rig.model.has_tokenizer = true;
  GenerationRequest request = rig.regex("xyzzy", 3);
  request.on_limit = OnLimit::kTruncate;
  const Output output = rig.run(request);
  EXPECT_EQ(output.text, "xyz");
  EXPECT_EQ(output.finish->reason, FinishReason::kLength);
}

TEST(TokenFilter, HoldInFreeText) {
  Rig rig(prefers({kEnd, "a", "b", "c"}));
  const auto text = [&](const std::function<void(GenerationRequest&)>& change) {
    GenerationRequest request = Rig::free(4);
    change(request);
    return rig.run(request).text;
  };
  EXPECT_EQ(text([](auto& request) { request.min_tokens = 2; }), "aa");
  EXPECT_EQ(text([](auto& request) { request.ignore_eos = true; }), "aaaa");
  EXPECT_EQ(text([](auto& r) { r.banned_tokens = {token(kEnd), token("a")}; }), "bbbb");
  EXPECT_EQ(text([](auto& r) { r.allowed_tokens = {token("z"), token("c")}; }), "cccc");
  EXPECT_EQ(text([](auto& request) {
              request.ignore_eos = true;
              request.min_tokens = 2;
              request.stop = {"a"};
            }),
            "aa");
}

TEST(TokenFilter, GiveWayToTheConstraintAndAddNothingAfterIt) {
  Rig rig(babbles());
  GenerationRequest request = rig.regex("ab");
  request.min_tokens = 50;
  request.ignore_eos = true;
  request.allowed_tokens = {token("z")};
  request.banned_tokens.resize(first_padding());
  std::iota(request.banned_tokens.begin(), request.banned_tokens.end(), 0);
  const Output output = rig.run(request);
  EXPECT_EQ(output.text, "ab");
  EXPECT_EQ(output.finish->reason, FinishReason::kEndToken);
}

TEST(TokenFilter, StopsAndControlTokensCanBeKeptInFreeText) {
  Rig rig(says({"a", kAside, "hello", "b"}));
  GenerationRequest request = Rig::free(9);
  request.include_stop = true;
  request.skip_special_tokens = false;
  request.stop = {"ell"};
  EXPECT_EQ(rig.run(request).text, "a<|aside|>hell");
  request.stop_token_ids = {token("hello")};
  EXPECT_EQ(rig.run(request).text, "a<|aside|>hello");
}

TEST(PromptLogprobs, ScoreEveryTokenButTheFirstAlsoAcrossPassesAndDespiteTheCache) {
  Rig rig(
      [](const Context& context, std::span<float> logits) {
        std::ranges::fill(logits, -1000.0F);
        logits[token("a")] = std::log(static_cast<float>(context.prompt.size()));
        logits[token("b")] = 0;
      },
      kSharing);
  GenerationRequest request = Rig::free(1, std::string(99, 'b'));
  rig.run(request);
  request.prompt_logprobs = 1;
  const Output output = rig.run(request);
  ASSERT_EQ(output.prompt_logprobs.size(), 99);
  for (std::size_t i = 1; i < 98; ++i) {
    EXPECT_NEAR(output.prompt_logprobs[i].chosen.value, -std::log(i + 2), 1e-4);
    EXPECT_EQ(output.prompt_logprobs[i].rank, 2);
    EXPECT_EQ(output.prompt_logprobs[i].top.at(0).token, token("a"));
  }
}

TEST(PromptCache, ALaterRequestReadsOnlyWhatIsNewUnlessItHasASeed) {
  Rig rig(prefers({"x"}), kSharing);
  const std::string shared(100, 'p');
  EXPECT_EQ(rig.run(Rig::free(1, shared + "a")).cached_tokens, 0);
  GenerationRequest request = Rig::free(1, shared + "bc");
  EXPECT_EQ(rig.run(request).cached_tokens, 100);
  EXPECT_EQ(tokens_read(rig.model), 102 + 3);
  request.sampling.seed = 1;
  EXPECT_EQ(rig.run(request).cached_tokens, 0);
  request.reuse_cache = true;
  EXPECT_EQ(rig.run(request).cached_tokens, 102);
  EXPECT_EQ(rig.generator.stats().cached_tokens, 202);
}

TEST(PromptCache, RequestsThatStartTogetherReadTheirPromptOnce) {
  Rig rig(prefers({"x"}), kSharing);
  for (Generation& generation :
       rig.generator.start_all(std::vector(4, Rig::free(1, std::string(127, 'p'))))) {
    EXPECT_EQ(generation.result().text, "x");
  }
  EXPECT_EQ(tokens_read(rig.model), 128 + 3);
}

TEST(PromptCache, ChangesNoOutputAndKeepsWithinATightCache) {
  Rig plain(babbles());
  Rig sharing(babbles(), {3, 7, 90, 120, true});
  std::mt19937 random(2);
  std::size_t cached = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<GenerationRequest> requests;
    for (std::size_t i = random() % 5; i < 5; ++i) {
      const std::string prompt =
          std::string(random() % 50, "ab"[random() % 2]) + "cd"[random() % 2];
      requests.push_back(Rig::free(1 + random() % 30, prompt));
    }
    std::vector<Generation> generations = sharing.generator.start_all(requests);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      const Output output = generations[i].result();
      ASSERT_EQ(output.text, plain.run(requests[i]).text);
      cached += output.cached_tokens;
    }
  }
  EXPECT_GT(cached, 500);
}

TEST(Markers, ThatMakeNoSenseAreRefused) {
  Rig rig(babbles());
  GenerationRequest request = with_tools(rig, "<t>", 99);
  request.sections.kinds[0].trigger = "other";
  EXPECT_THAT(error_of([&] { rig.run(request); }).what(), HasSubstr("trigger"));
  request.sections = {.required = true};
  EXPECT_THAT(error_of([&] { rig.run(request); }).what(), HasSubstr("required"));
}

}  // namespace
}  // namespace maskwright::testing
