// Prefixes of a model with a sliding window, against runs from an empty cache.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <random>
#include <vector>

#include "maskwright/generator.h"
#include "model/runtime/llama_model.h"
#include "tests/model/scratch_model.h"

namespace maskwright::testing {
namespace {

using model::EditPoint;

constexpr std::size_t kWindow = 8;

struct Reuse {
  std::size_t cached = 0;
  std::size_t resent = 0;  ///< Tokens that the same conversation's last prompt had too.
  std::size_t turns_read_again = 0;
};

void with_window(model::GgufWriter& writer) { add_sliding_window(writer, kWindow); }

void extend(std::vector<TokenId>& tokens, std::size_t count, std::mt19937& random) {
  while (count-- > 0) tokens.push_back(static_cast<TokenId>(random() % TinyModel::kEndOfText));
}

GenerationRequest request_for(const std::vector<TokenId>& prompt, std::size_t tokens) {
  GenerationRequest request{.prompt = prompt, .max_tokens = tokens, .sampling = {.temperature = 0}};
  request.top_logprobs = 20;
  request.banned_tokens = {TinyModel::kEndOfText, TinyModel::kTurnEnd, TinyModel::kHalt};
  return request;
}

std::vector<float> top_logprobs(const StepLogprobs& step) {
  std::vector<float> values;
  values.reserve(step.top.size());
  for (const Logprob& entry : step.top) values.push_back(entry.value);
  return values;
}

/// Compares each step, up to one at which rounding has broken a tie the other way.
void expect_as_if_fresh(const Output& output, GenerationRequest request, Generator& fresh) {
  request.reuse_cache = false;
  const Output expected = fresh.start(request).result();
  EXPECT_EQ(expected.cached_tokens, 0);
  for (std::size_t step = 0; step < request.max_tokens; ++step) {
    ASSERT_THAT(top_logprobs(output.logprobs.at(step)),
                ::testing::Pointwise(::testing::FloatNear(0.02F),
                                     top_logprobs(expected.logprobs.at(step))));
    if (output.logprobs[step].chosen.token != expected.logprobs[step].chosen.token) return;
  }
}

/// Three agents share a system prompt. Each turn rewrites the end of one's history, by up to
/// several windows, and adds to it. Every reply is compared with a fresh run's.
Reuse converse(std::size_t sequences, EditPoint edit_point) {
  const ScratchModel file(with_window);
  const auto reusing_model = model::open_llama_model(
      {"tiny", file.path()}, {.sequences = sequences, .context_tokens = 8192, .threads = 1},
      edit_point);
  const auto fresh_model = file.load();
  Generator reusing(*reusing_model);
  Generator fresh(*fresh_model);

  std::mt19937 random(1);
  std::vector<TokenId> system;
  extend(system, 5 * kWindow, random);
  std::array histories{system, system, system};

  Reuse reuse;
  for (int turn = 0; turn < 60; ++turn) {
    std::vector<TokenId>& history = histories.at(random() % histories.size());
    const std::size_t rewritten = random() % (5 * kWindow);
    history.resize(std::max(history.size() - rewritten, system.size()));
    const std::size_t resent = turn == 0 ? 0 : history.size();
    extend(history, 1 + random() % (6 * kWindow), random);

    const GenerationRequest request = request_for(history, 3);
    const Output output = reusing.start(request).result();
    expect_as_if_fresh(output, request, fresh);
    reuse.cached += output.cached_tokens;
    reuse.resent += resent;
    reuse.turns_read_again += output.cached_tokens < resent ? 1 : 0;
  }
  return reuse;
}

TEST(SlidingWindow, EveryResentTokenIsReusedAndTheLogitsAreThoseOfAFreshRun) {
  for (const EditPoint edit_point : {EditPoint::kAutomatic, EditPoint::kInGraph}) {
    const Reuse reuse = converse(128, edit_point);
    EXPECT_EQ(reuse.turns_read_again, 0);
    EXPECT_GE(reuse.cached, reuse.resent);
  }
}

TEST(SlidingWindow, WithTooManySequencesToKeepEveryTokenWhatWasDroppedIsReadAgain) {
  const Reuse reuse = converse(129, EditPoint::kAutomatic);
  EXPECT_GT(reuse.turns_read_again, 0);
  EXPECT_GT(reuse.cached, 0);
}

TEST(SlidingWindow, TheShortestPrefixThatIsHeldHasItsWholeWindow) {
  const ScratchModel file(with_window);
  const auto model = load_model({.source = file.path(), .sequences = 129, .threads = 1});
  const auto read = [&](SequenceId sequence, std::int32_t from, std::int32_t to) {
    std::vector<BatchToken> batch;
    for (std::int32_t at = from; at < to; ++at) batch.push_back({at, at, sequence, at + 1 == to});
    model->forward(batch, [](const LogitRows& /*rows*/) {});
    return std::vector(model->logits(0).begin(), model->logits(0).end());
  };
  // The second run of sequence 1 starts in the cells of its first, and goes on into those of 0.
  read(1, 0, 10);
  read(0, 0, 100);
  model->release(1);
  read(1, 0, 40);
  std::int32_t shortest = 1;
  while (shortest < 100 && !model->holds_prefix(0, shortest)) ++shortest;
  ASSERT_GT(shortest, 1);

  model->copy_prefix(0, 2, shortest);
  const std::vector<float> reused = read(2, shortest, shortest + 1);
  EXPECT_THAT(reused, ::testing::Pointwise(::testing::FloatNear(0.02F), read(3, 0, shortest + 1)));
}

TEST(SlidingWindow, ACrowdThatOverfillsTheContextGetsWhatEachWouldAlone) {
  const ScratchModel file(with_window);
  const auto fresh_model = file.load();
  Generator fresh(*fresh_model);
  std::mt19937 random(2);
  std::vector<TokenId> shared;
  extend(shared, 100, random);
  std::vector<GenerationRequest> requests;
  for (int i = 0; i < 16; ++i) {
    std::vector<TokenId> prompt = shared;
    prompt.resize(random() % shared.size());
    extend(prompt, 1 + random() % 40, random);
    requests.push_back(request_for(prompt, 60));
  }
  for (const std::size_t sequences : {8, 200}) {
    const auto model = load_model(
        {.source = file.path(), .sequences = sequences, .context_tokens = 512, .threads = 1});
    Generator crowd(*model);
    std::vector<Generation> generations = crowd.start_all(requests);
    for (std::size_t i = 0; i < requests.size(); ++i) {
      expect_as_if_fresh(generations[i].result(), requests[i], fresh);
    }
    EXPECT_GT(crowd.stats().cached_tokens, 0);
  }
}

}  // namespace
}  // namespace maskwright::testing
