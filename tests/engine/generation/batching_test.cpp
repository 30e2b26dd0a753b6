// Many requests on one model. ScriptedModel itself checks positions and every capacity.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <cmath>
#include <functional>
#include <latch>
#include <optional>
#include <random>
#include <set>

#include "engine/generation/thread_time.h"
#include "tests/engine/generation/rig.h"

namespace maskwright::testing {
namespace {

using generation::thread_time;
using ::testing::HasSubstr;

constexpr std::size_t kEndless = 1'000'000'000;

std::size_t widest_pass(const ScriptedModel& model) {
  std::size_t widest = 0;
  for (const ScriptedModel::Pass& pass : model.passes()) {
    std::set<SequenceId> sequences;
    for (const BatchToken& entry : pass) {
      sequences.insert(entry.sequence);
    }
    widest = std::max(widest, sequences.size());
  }
  return widest;
}

std::vector<GenerationRequest> seeded_requests(std::size_t count) {
  std::vector<GenerationRequest> requests;
  for (std::size_t i = 0; i < count; ++i) {
    requests.push_back(Rig::free(10 + i % 7, std::string(1 + i * 5 % 23, 'p')));
    requests.back().sampling = {.top_k = 40 * (i % 2), .top_p = 0.9F, .seed = i};
  }
  return requests;
}

/// Its first tokenisation is slow, and its second waits to be released.
class StallingModel : public ScriptedModel {
 public:
  StallingModel() : ScriptedModel(prefers({"x"})) {}

  std::vector<TokenId> tokenize(std::string_view /*text*/) const override {
    if (++calls_ == 1) {
      const auto end = thread_time() + std::chrono::milliseconds(30);
      while (thread_time() < end) {
      }
    } else if (calls_ == 2) {
      stalled.count_down();
      released.wait();
    }
    return {};
  }

  mutable std::latch stalled{1};
  std::latch released{1};

 private:
  mutable std::atomic<int> calls_ = 0;
};

TEST(Batching, ASlowRequestStepsAsideForTheOthers) {
  StallingModel model;
  Generator generator(model);
  GenerationRequest request = Rig::free(20);
  request.constraint = Compiler(model.vocabulary()).regex("aaa[xy]");
  Generation slow = generator.start(request);
  model.stalled.wait();
  const std::optional<Output> other = generator.start(Rig::free(3)).result(std::chrono::minutes(1));
  model.released.count_down();
  EXPECT_EQ(other.value_or(Output{}).text, "xxx");
  EXPECT_EQ(slow.result().text, "aaax");
}

TEST(Batching, ASeededRequestGivesTheSameAloneAndInAnyCrowd) {
  const std::vector<GenerationRequest> requests = seeded_requests(24);
  Rig alone(babbles());
  for (const ModelCapacity capacity :
       {ModelCapacity{8, 64, 64, 512}, ModelCapacity{8, 3, 64, 512}, ModelCapacity{3, 7, 64, 90}}) {
    Rig crowd(babbles(), capacity);
    std::vector<Generation> generations = crowd.start_together(requests);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      EXPECT_EQ(generations[i].result().text, alone.run(requests[i]).text) << i;
    }
    EXPECT_GT(widest_pass(crowd.model), 1);
    crowd.model.wait_until_empty();
  }
}

TEST(Batching, OtherSeedsAndUnseededRequestsDiffer) {
  Rig rig(babbles());
  std::set<std::string> texts;
  for (const std::optional<std::uint64_t> seed : {std::optional<std::uint64_t>(1), {2}, {}, {}}) {
    GenerationRequest request = Rig::free(60);
    request.sampling = {.logit_bias = {{token(kEnd), -100.0F}, {token(kHalt), -100.0F}},
                        .seed = seed};
    texts.insert(rig.run(request).text);
  }
  EXPECT_EQ(texts.size(), 4);
}

TEST(Batching, ALongPromptIsReadInChunksWhileOthersKeepDecoding) {
  Rig rig(prefers({"x"}), {2, 8, 200, 400});
  auto generations = rig.start_together({Rig::free(50), Rig::free(1, std::string(99, 'p'))});
  EXPECT_EQ(generations[1].result().text, "x");
  EXPECT_EQ(generations[0].result().tokens, 50);
  const auto passes = rig.model.passes();
  EXPECT_EQ(passes.size(), 50);
  EXPECT_GE(std::ranges::count(passes, 8, &ScriptedModel::Pass::size), 13);
}

TEST(Batching, RequestsReserveNoCacheForTheirBudget) {
  Rig rig(says({"hello", " world"}), {16, 64, 200, 200});
  for (Generation& generation : rig.start_together(std::vector(16, Rig::free(4096)))) {
    EXPECT_EQ(generation.result().text, "hello world");
  }
  EXPECT_EQ(widest_pass(rig.model), 16);
}

TEST(Batching, WhenTheCacheFillsOneWaitsAndNoOutputIsLostOrRepeated) {
  Rig alone(babbles());
  std::vector<GenerationRequest> requests = seeded_requests(6);
  for (std::size_t i = 0; i < requests.size(); ++i) {
    requests[i].max_tokens = 70;
    requests[i].ignore_eos = true;
    requests[i].sampling.frequency_penalty = 0.5F;
    if (i % 2 == 0)
      requests[i].constraint =
          alone.compiler.json_schema(R"({"items": {"type": "string"}, "type": "array"})");
  }
  for (const bool copies_prefixes : {false, true}) {
    Rig crowd(babbles(), {6, 32, 160, 160, copies_prefixes});
    std::vector<Generation> generations = crowd.start_together(requests);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      const Output output = generations[i].result();
      const Output expected = alone.run(requests[i]);
      EXPECT_EQ(output.text, expected.text) << i;
      EXPECT_EQ(output.tokens, expected.tokens) << i;
    }
    EXPECT_GT(widest_pass(crowd.model), 160 / 70);
  }
}

/// Drops every token as soon as it has left the window, and fails the test if one is then needed.
class WindowedModel : public ScriptedModel {
 public:
  WindowedModel() : ScriptedModel(babbles(), {3, 7, 120, 200, true}) {}

  void forward(std::span<const BatchToken> batch, const LogitEditor& edit) override {
    for (const BatchToken& entry : batch) {
      EXPECT_TRUE(holds_prefix(entry.sequence, entry.position));
      first_held_.at(entry.sequence) = first_needed(entry.position + 1);
    }
    ScriptedModel::forward(batch, edit);
  }

  bool holds_prefix(SequenceId sequence, std::size_t length) override {
    return first_held_.at(sequence) <= first_needed(length);
  }

  void release(SequenceId sequence) override {
    first_held_.at(sequence) = 0;
    ScriptedModel::release(sequence);
  }

  void copy_prefix(SequenceId from, SequenceId to, std::size_t length) override {
    first_held_.at(to) = first_held_.at(from);
    ScriptedModel::copy_prefix(from, to, length);
  }

 private:
  static std::size_t first_needed(std::size_t length) {
    return std::max<std::size_t>(length, 9) - 9;
  }

  std::array<std::size_t, 3> first_held_{};
};

TEST(Batching, WhatASlidingWindowDroppedIsReadAgain) {
  Rig plain(babbles());
  WindowedModel model;
  Generator generator(model);
  const Constraint strings =
      plain.compiler.json_schema(R"({"items": {"type": "string"}, "type": "array"})");
  std::mt19937 random(3);
  std::size_t cached = 0;
  for (int round = 0; round < 40; ++round) {
    std::vector<GenerationRequest> requests;
    for (std::size_t i = random() % 5; i < 5; ++i) {
      requests.push_back(Rig::free(4 + random() % 20, std::string(random() % 60, 'p')));
      // An output that is over its budget is rolled back.
      if (random() % 2 == 0) requests.back().constraint = strings;
    }
    std::vector<Generation> generations = generator.start_all(requests);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      const Output output = generations[i].result();
      ASSERT_EQ(output.text, plain.run(requests[i]).text);
      cached += output.cached_tokens;
    }
  }
  EXPECT_GT(cached, 0);
}

TEST(Batching, AFreeOutputStopsAtTheEndOfTheContext) {
  Rig rig(prefers({"x"}), {1, 8, 100, 10});
  const Output output = rig.run(Rig::free(1000));
  EXPECT_EQ(output.text, "xxxxxxx");
  EXPECT_EQ(output.finish->reason, FinishReason::kLength);
}

TEST(Cancelling, FreesTheSlotOfARunningRequestAndSkipsAWaitingOne) {
  Rig rig(prefers({"x"}), {1, 8, kEndless, kEndless});
  std::optional running = rig.generator.start(Rig::free(kEndless / 2));
  running->next();
  Generation replaced = rig.generator.start(Rig::free(kEndless / 2, "?"));
  replaced = rig.generator.start(Rig::free(2));
  EXPECT_EQ(replaced.next(std::chrono::milliseconds(1)).tokens, 0);
  EXPECT_FALSE(replaced.result(std::chrono::milliseconds(1)));
  running.reset();
  EXPECT_EQ(replaced.result().text, "xx");
  for (const ScriptedModel::Pass& pass : rig.model.passes()) {
    ASSERT_NE(pass.front().token, token("?"));
  }
}

TEST(Cancelling, StoppingTheGeneratorFailsWhatIsLeft) {
  ScriptedModel model(prefers({"x"}), {1, 8, kEndless, kEndless});
  std::optional<Generator> generator(std::in_place, model);
  Generation running = generator->start(Rig::free(kEndless / 2));
  Generation waiting = generator->start(Rig::free(1));
  running.next();
  generator.reset();
  EXPECT_EQ(error_of([&] { running.result(); }).code(), ErrorCode::kIo);
  EXPECT_EQ(error_of([&] { waiting.result(); }).code(), ErrorCode::kIo);
  model.wait_until_empty();
}

TEST(Failures, ARequestThatBreaksTheModelFailsAloneAndOthersAreUnchanged) {
  const Script script = [](const Context& context, std::span<float> logits) {
    if (context.prompt.front() == token("!") && context.output.size() == 3) {
      throw Error(ErrorCode::kIo, "the device failed");
    }
    babbles()(context, logits);
  };
  std::vector<GenerationRequest> requests = seeded_requests(4);
  requests[1].prompt = prompt_of("!");
  Rig alone(script);
  Rig crowd(script);
  std::vector<Generation> generations = crowd.start_together(requests);
  EXPECT_STREQ(error_of([&] { generations[1].result(); }).what(), "the device failed");
  for (const std::size_t i : {0, 2, 3}) {
    EXPECT_EQ(generations[i].result().text, alone.run(requests[i]).text) << i;
  }
  crowd.model.wait_until_empty();
}

TEST(Failures, ABadRequestIsRefusedByNameBeforeItIsQueued) {
  using Damage = std::function<void(GenerationRequest&)>;
  const std::vector<std::pair<std::string, Damage>> cases = {
      {"prompt is empty", [](auto& request) { request.prompt.clear(); }},
      {"prompt holds token -1", [](auto& request) { request.prompt[0] = -1; }},
      {"no room for a reply", [](auto& request) { request.prompt.resize(2048); }},
      {"max_tokens", [](auto& request) { request.max_tokens = 0; }},
      {"stop_token_ids holds", [](auto& request) { request.stop_token_ids = {9999}; }},
      {"at most", [](auto& request) { request.stop.resize(9999, "x"); }},
      {"logit_bias holds", [](auto& request) { request.sampling.logit_bias[9999] = 1; }},
      {"logit_bias must", [](auto& request) { request.sampling.logit_bias[1] = std::nanf(""); }},
      {"temperature", [](auto& request) { request.sampling.temperature = -1; }},
      {"top_p", [](auto& request) { request.sampling.top_p = 1.5F; }},
      {"min_p", [](auto& request) { request.sampling.min_p = -0.5F; }},
  };
  Rig rig(babbles());
  for (const auto& [message, damage] : cases) {
    GenerationRequest request = Rig::free(5);
    damage(request);
    EXPECT_THAT(error_of([&] { rig.generator.start(request); }).what(), HasSubstr(message));
  }
  EXPECT_TRUE(rig.model.passes().empty());
}

}  // namespace
}  // namespace maskwright::testing
