// Prefixes of a model with a sliding window, against runs from an empty cache.
#include <gmock/gmock.h>

#include <algorithm>
#include <array>
#include <cstddef>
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

std::vector<float> top_logprobs(const Output& output) {
  std::vector<float> values;
  for (const auto& entry : output.logprobs.at(0).top) values.push_back(entry.value);
  return values;
}

/// Three agents share a system prompt. Each turn rewrites the end of one's history, by up to
/// several windows, and adds to it. Every reply is compared with a fresh run's.
Reuse converse(std::size_t sequences, EditPoint edit_point) {
  const ScratchModel file([](model::GgufWriter& writer) { add_sliding_window(writer, kWindow); });
  const auto reusing_model = model::open_llama_model(
      {"tiny", file.path()}, {.sequences = sequences, .context_tokens = 8192, .threads = 1},
      edit_point);
  const auto fresh_model = file.load();
  Generator reusing(*reusing_model);
  Generator fresh(*fresh_model);

  std::mt19937 random(1);
  const auto extend = [&](std::vector<TokenId>& tokens, std::size_t count) {
    while (count-- > 0) tokens.push_back(static_cast<TokenId>(random() % 500));
  };
  std::vector<TokenId> system;
  extend(system, 5 * kWindow);
  std::array histories{system, system, system};

  Reuse reuse;
  for (int turn = 0; turn < 60; ++turn) {
    std::vector<TokenId>& history = histories.at(random() % histories.size());
    const std::size_t rewritten = random() % (5 * kWindow);
    history.resize(std::max(history.size() - rewritten, system.size()));
    const std::size_t resent = turn == 0 ? 0 : history.size();
    extend(history, 1 + random() % (6 * kWindow));

    GenerationRequest request{.prompt = history, .max_tokens = 1, .sampling = {.temperature = 0}};
    request.top_logprobs = 20;
    for (const TokenId end : fresh_model->vocabulary().eos_token_ids()) {
      request.banned_tokens.push_back(end);
    }
    const Output output = reusing.start(request).result();
    request.reuse_cache = false;
    const Output expected = fresh.start(request).result();
    EXPECT_EQ(expected.cached_tokens, 0);
    EXPECT_THAT(top_logprobs(output),
                ::testing::Pointwise(::testing::FloatNear(0.02F), top_logprobs(expected)))
        << "turn " << turn;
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

}  // namespace
}  // namespace maskwright::testing
