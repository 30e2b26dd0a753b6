// The real generation loop, on a model whose logits are in device memory. It is built once for a
// GPU, and once for the emulated device.
#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <functional>
#include <random>
#include <thread>

#include "engine/generation/logit_stage.h"
#include "maskwright/compiler.h"
#include "maskwright/generator.h"
#include "tests/kernels/cases.h"
#ifdef MASKWRIGHT_EMULATED
#include "tests/kernels/emulation/control.h"
#endif

namespace maskwright {
namespace {

constexpr TokenId kEnd = 256;

/// Bytes, an end token, thousands of pairs, and padding: wide enough for masks to travel as
/// recipes.
const Vocabulary& wide_vocabulary() {
  static const Vocabulary kVocabulary = [] {
    std::vector<std::string> texts(kEnd + 1);
    for (int byte = 0; byte < kEnd; ++byte) texts[byte] = static_cast<char>(byte);
    for (char first = ' '; first <= 'z'; ++first) {
      for (char second = ' '; second <= 'z'; ++second) texts.push_back({first, second});
    }
    texts.resize(texts.size() + 7);
    return Vocabulary(texts, {kEnd}, {{kEnd, "<end>"}});
  }();
  return kVocabulary;
}

/// Its logits look random, and depend on the last token and its position.
class NoisyModel : public Model {
 public:
  /// Without a `processor`, the logits are on the host.
  explicit NoisyModel(kernels::Processor* processor) : processor_(processor) {}

  const Vocabulary& vocabulary() const override { return wide_vocabulary(); }
  ModelCapacity capacity() const override { return {5, 16, 256, 4096}; }
  std::string_view spelling(TokenId token) const override {
    return token == kEnd ? "<end>" : vocabulary().bytes(token);
  }
  std::optional<int> cuda_device() const override {
    return processor_ != nullptr ? std::optional(0) : std::nullopt;
  }

  void forward(std::span<const BatchToken> batch, const LogitEditor& edit) override {
    if (processor_ != nullptr) processor_->forget();  // In case the last pass failed.
    logits_.clear();
    is_kept_.clear();
    for (const BatchToken& entry : batch) {
      if (!entry.wants_logits) continue;
      is_kept_.push_back(entry.keeps_logits);
      rows_kept += entry.keeps_logits ? 1 : 0;
      std::minstd_rand random(1 + entry.token * 1000 + entry.position);
      std::generate_n(std::back_inserter(logits_), stride(),
                      [&] { return static_cast<float>(random() % 9000) / 1000; });
    }
    const std::optional<int> device = is_on_device() ? cuda_device() : std::nullopt;
    float* const data = device ? processor_->lend(logits_) : logits_.data();
    const std::size_t rows = logits_.size() / stride();
    for (std::size_t first = 0; first < rows; first += 3) {
      edit({data + first * stride(), first, std::min<std::size_t>(3, rows - first), stride(),
            device});
    }
    if (device) processor_->collect();
  }

  std::span<const float> logits(std::size_t row) override {
    EXPECT_TRUE(is_kept_[row]);
    return std::span(logits_).subspan(row * stride(), vocabulary().size());
  }
  void release(SequenceId /*sequence*/) override {}

  /// Asked once in each pass, before the logits are shown.
  std::function<bool()> is_on_device = [] { return true; };
  std::size_t rows_kept = 0;

 private:
  std::size_t stride() const { return vocabulary().size() + 1; }

  kernels::Processor* processor_;
  std::vector<float> logits_;
  std::vector<bool> is_kept_;
};

/// The first `kFused` need nothing but the fused kernel.
constexpr std::size_t kFused = 8;

std::vector<GenerationRequest> requests() {
  const Compiler compiler(wide_vocabulary());
  const Constraint record = compiler.json_schema(R"({"required": ["name", "code", "sizes"],
      "properties": {"name": {"type": "string", "maxLength": 9},
                     "code": {"type": "string", "pattern": "^[A-Z]{2,6}-[0-9]+$", "maxLength": 9},
                     "sizes": {"type": "array", "items": {"type": "integer"}}}})");
  const Constraint words = compiler.regex("[a-z]+( [a-z]+)*");
  std::vector<GenerationRequest> all = {
      {.constraint = record, .max_tokens = 45, .sampling = {.temperature = 0}},
      {.constraint = record,
       .max_tokens = 45,
       .sampling = {.top_k = 40, .top_p = 0.9F},
       .top_logprobs = 0},
      {.constraint = words, .max_tokens = 12, .sampling = {.min_p = 0.1F}, .stop_token_ids = {'e'}},
      {.constraint = compiler.json_schema("true"), .max_tokens = 20},
      {.max_tokens = 10, .sampling = {.temperature = 0.7F, .top_p = 0.5F}},
      {.constraint = record, .max_tokens = 45, .top_logprobs = 4},
      {.constraint = words,
       .max_tokens = 12,
       .sampling = {.logit_bias = {{' ', 6.0F}, {'!', 99.0F}}}},
      {.constraint = words,
       .max_tokens = 12,
       .sampling = {.top_k = 20,
                    .repetition_penalty = 1.3F,
                    .frequency_penalty = 0.5F,
                    .presence_penalty = 1},
       .top_logprobs = 20},
      {.constraint = record, .max_tokens = 45, .sampling = {.typical_p = 0.9F}},
  };
  for (TokenId index = 0; GenerationRequest& request : all) {
    request.prompt.assign(1 + index * 5, index);
    request.sampling.seed = index++;
  }
  return all;
}

std::vector<Output> run(Model& model, std::span<const GenerationRequest> requests) {
  Generator generator(model);
  std::vector<Generation> running;
  for (const GenerationRequest& request : requests) running.push_back(generator.start(request));
  std::vector<Output> outputs;
  std::ranges::transform(running, std::back_inserter(outputs),
                         [](Generation& generation) { return generation.result(); });
  return outputs;
}

void expect_same(const Logprob& got, const Logprob& expected) {
  EXPECT_EQ(got.token, expected.token);
  EXPECT_NEAR(got.value, expected.value, 1e-5);
}

void expect_same_as_on_the_host(Model& model, std::span<const GenerationRequest> requests) {
  NoisyModel host(nullptr);
  const std::vector<Output> expected = run(host, requests);
  const std::vector<Output> got = run(model, requests);
  for (std::size_t i = 0; i < got.size(); ++i) {
    EXPECT_GT(got[i].tokens, 1) << i;
    EXPECT_EQ(got[i].text, expected[i].text) << i;
    ASSERT_EQ(got[i].logprobs.size(), requests[i].top_logprobs ? expected[i].tokens - 1 : 0) << i;
    for (std::size_t step = 0; step < got[i].logprobs.size(); ++step) {
      const auto& [chosen, top, chosen_rank] = expected[i].logprobs[step];
      expect_same(got[i].logprobs[step].chosen, chosen);
      ASSERT_EQ(got[i].logprobs[step].top.size(), top.size());
      for (std::size_t rank = 0; rank < top.size(); ++rank) {
        expect_same(got[i].logprobs[step].top[rank], top[rank]);
      }
    }
  }
}

class OnADevice : public ::testing::Test {
 protected:
  void SetUp() override {
    try {
      processor_ = kernels::cuda_processor(0);
    } catch (const kernels::DeviceError& error) {
      GTEST_SKIP() << error.what();
    }
    model.emplace(processor_.get());
  }

  std::optional<NoisyModel> model;

 private:
  std::unique_ptr<kernels::Processor> processor_;
};

TEST_F(OnADevice, TheFusedKernelGivesTheHostsTokensAndNoLogitIsRead) {
  expect_same_as_on_the_host(*model, std::span<const GenerationRequest>(requests()).first(kFused));
  EXPECT_EQ(model->rows_kept, 0);
  EXPECT_THAT(generation::describe_sampling(*model), ::testing::HasSubstr("CUDA device 0 ("));
}

TEST_F(OnADevice, OtherSettingsFollowTheDeviceMaskInTheSameBatch) {
  std::vector<GenerationRequest> mixed = requests();
  std::ranges::reverse(mixed);
  expect_same_as_on_the_host(*model, std::span(mixed).first(4));
  EXPECT_GT(model->rows_kept, 0);
}

TEST_F(OnADevice, TheLogitsMayTurnUpElsewhere) {
  model->is_on_device = [pass = 0]() mutable { return ++pass % 3 == 0; };
  expect_same_as_on_the_host(*model, requests());
}

TEST(OnAMissingDevice, TheGeneratorDoesNotStart) {
  struct Misplaced : NoisyModel {
    Misplaced() : NoisyModel(nullptr) {}
    std::optional<int> cuda_device() const override { return 9999; }
  } model;
  EXPECT_THAT([&] { Generator{model}; },
              ::testing::ThrowsMessage<Error>(::testing::HasSubstr("CUDA")));
}

#ifdef MASKWRIGHT_EMULATED
TEST_F(OnADevice, MasksAreSentWhileTheModelIsStillComputing) {
  const std::size_t launches = emulation::usage().launches;
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::minutes(1);
  model->is_on_device = [&] {
    while (emulation::usage().launches == launches && std::chrono::steady_clock::now() < deadline) {
      std::this_thread::yield();
    }
    EXPECT_GT(emulation::usage().launches, launches);
    return true;
  };
  run(*model, {{{.prompt = {1}, .max_tokens = 1}}});
}

TEST_F(OnADevice, AFailedCallFailsItsRequestAndTheNextOneRuns) {
  Generator generator(*model);
  const GenerationRequest request = requests()[4];
  const std::string expected = generator.start(request).result().text;
  for (std::size_t calls = 0; calls < 16; ++calls) {
    emulation::fail_after(calls);
    EXPECT_THROW(generator.start(request).result(), std::runtime_error) << calls;
  }
  EXPECT_EQ(generator.start(request).result().text, expected);
}
#endif

}  // namespace
}  // namespace maskwright
