// What llama.cpp is asked to do for a GPU, as far as its CPU backend and arithmetic can show it.
#include <gmock/gmock.h>
#include <llama-cpp.h>

#include <algorithm>
#include <array>
#include <limits>
#include <vector>

#include "maskwright/compiler.h"
#include "model/runtime/capacity.h"
#include "model/runtime/copy_bypass.h"
#include "model/runtime/llama_model.h"
#include "tests/model/scratch_model.h"
#include "tests/model/throws_error.h"

namespace maskwright::model {
namespace {

using ::testing::AllOf;
using ::testing::FieldsAre;
using ::testing::Gt;
using ::testing::Lt;
using testing::ScratchModel;
using testing::TinyModel;

/// A bare llama.cpp context, whose own buffer of logits can be watched.
class Bypass : public ::testing::Test {
 protected:
  static constexpr int kSequences = 256;

  Bypass() {
    file_.load();  // It starts llama.cpp.
    weights_.reset(llama_model_load_from_file(file_.path().c_str(), llama_model_default_params()));
    llama_context_params params = llama_context_default_params();
    params.n_ctx = 4096;
    params.n_seq_max = kSequences;
    params.kv_unified = true;
    params.n_threads = params.n_threads_batch = 1;
    context_.reset(llama_init_from_model(weights_.get(), params));
    bypass_.emplace(context_.get());
  }
  void TearDown() override { llama_batch_free(batch_); }

  /// Whether a pass with a row for each of these sequences wrote any logit to the host.
  bool copies(const std::vector<llama_seq_id>& sequences) {
    constexpr float kUnwritten = -12345;
    batch_.n_tokens = 0;
    for (const llama_seq_id id : sequences) {
      const int at = batch_.n_tokens++;
      batch_.token[at] = 65;
      batch_.pos[at] = lengths_[id]++;
      batch_.n_seq_id[at] = 1;
      batch_.seq_id[at][0] = id;
      batch_.logits[at] = 1;
    }
    const auto on_host = [&] {
      return std::span(llama_get_logits(context_.get()), sequences.size() * TinyModel::kWidth);
    };
    std::ranges::fill(on_host(), kUnwritten);
    bypass_->prepare(batch_);
    EXPECT_EQ(llama_decode(context_.get(), batch_), 0);
    for (int row = 0; row < batch_.n_tokens; ++row) {
      EXPECT_EQ(llama_get_sampled_logits_ith(context_.get(), row), nullptr);
    }
    return std::ranges::any_of(on_host(), [](float logit) { return logit != kUnwritten; });
  }

 private:
  ScratchModel file_;
  llama_model_ptr weights_;
  llama_context_ptr context_;
  std::optional<CopyBypass> bypass_;
  llama_batch batch_ = llama_batch_init(kSequences, 0, 1);
  std::array<llama_pos, kSequences> lengths_{};
};

TEST_F(Bypass, NoLogitReachesTheHostExceptAroundABatchThatScores) {
  copies({0});  // The first pass with samplers replaces the buffer.
  EXPECT_FALSE(copies({0, 255, 7}));
  EXPECT_FALSE(copies({7}));
  EXPECT_TRUE(copies({3, 3}));
  for (std::size_t pass = 0; pass < CopyBypass::kPassesBeforeReturning; ++pass) {
    EXPECT_TRUE(copies({0, 1}));
  }
  EXPECT_FALSE(copies({0, 1}));
}

std::unique_ptr<ChatModel> open(const ScratchModel& file, EditPoint edit_point) {
  return open_llama_model({"tiny", file.path()}, {.threads = 1}, edit_point);
}

const LogitEditor leave_logits = [](const LogitRows& /*rows*/) {};

TEST(InGraph, OnlyTheRowsThatAreKeptCanBeRead) {
  const ScratchModel file;
  const std::array batch = {BatchToken{65, 0, 0, true, false}, BatchToken{66, 0, 1, true, true}};
  const auto tapped = open(file, EditPoint::kInGraph);
  const auto fallen_back = open(file, EditPoint::kAsWithCuda);
  tapped->forward(batch, leave_logits);
  fallen_back->forward(batch, leave_logits);
  EXPECT_THAT([&] { tapped->logits(0); }, testing::throws_error(ErrorCode::kInvalid, "not kept"));
  EXPECT_THAT(tapped->logits(1), ::testing::ElementsAreArray(fallen_back->logits(1)));
  EXPECT_EQ(fallen_back->logits(0).size(), TinyModel::kWidth);
}

void expect_same_generation(const ScratchModel& file) {
  const auto outputs = [&](EditPoint edit_point) {
    const auto model = open(file, edit_point);
    Generator generator(*model);
    GenerationRequest request{.prompt = {65, 66, 67, 68},
                              .constraint = Compiler(model->vocabulary()).regex("[a-z ]{20}"),
                              .max_tokens = 30};
    request.sampling.seed = 5;
    std::vector<Output> all = {generator.start(request).result()};
    request.sampling.typical_p = 0.9F;
    all.push_back(generator.start(request).result());
    request.prompt_logprobs = 2;
    all.push_back(generator.start(request).result());
    return all;
  };
  const std::vector<Output> expected = outputs(EditPoint::kAutomatic);
  const std::vector<Output> got = outputs(EditPoint::kInGraph);
  for (std::size_t i = 0; i < got.size(); ++i) EXPECT_EQ(got[i].text, expected[i].text);
  ASSERT_EQ(got[2].prompt_logprobs.size(), 3);
  EXPECT_EQ(got[2].prompt_logprobs[2].chosen.value, expected[2].prompt_logprobs[2].chosen.value);
}

TEST(InGraph, GenerationIsTheSameAsAfterThePass) { expect_same_generation(ScratchModel()); }

TEST(InGraph, SoItIsWithASlidingWindow) {
  expect_same_generation(
      ScratchModel([](GgufWriter& writer) { testing::add_sliding_window(writer, 8); }));
}

constexpr std::size_t kGigabyte = 1'000'000'000;
constexpr ModelShape kLlama8B{131'072, 128'256, 128 << 10};

ContextSize on_gpus(const std::vector<GpuMemory>& gpus, std::size_t sequences = 16,
                    std::size_t wanted = 0) {
  return size_context(kLlama8B, gpus, sequences, wanted);
}

TEST(Capacity, OnTheCpuIsModest) {
  EXPECT_THAT(on_gpus({}), FieldsAre(8192, 512, 256));
  EXPECT_THAT(size_context({8192, 49'152, 40 << 10}, {}, 16, 0), FieldsAre(13'107, 512, 256));
  EXPECT_THAT(on_gpus({}, 16, 100), FieldsAre(100, 512, 256));
}

TEST(Capacity, FollowsFreeMemory) {
  const GpuMemory large{16 * kGigabyte, 64 * kGigabyte};
  EXPECT_THAT(on_gpus({large}), FieldsAre(AllOf(Gt(400'000), Lt(440'000)), 2048, 512));
  EXPECT_THAT(on_gpus({large}, 1), FieldsAre(131'072, 2048, 512));
  EXPECT_THAT(on_gpus({large}, 16, 8192), FieldsAre(8192, 2048, 512));
  EXPECT_THAT(on_gpus({{5 * kGigabyte, 3 * kGigabyte}}),
              FieldsAre(AllOf(Gt(8192), Lt(16'384)), 512, 256));
  EXPECT_THAT(on_gpus({{5 * kGigabyte, 0}}), FieldsAre(512, 512, 256));
}

TEST(Capacity, IsSetByTheGpuThatFillsFirst) {
  const GpuMemory small{8 * kGigabyte, 8 * kGigabyte};
  const std::size_t alone = on_gpus({small}).cache_tokens;
  const std::size_t paired = on_gpus({small, {8 * kGigabyte, 70 * kGigabyte}}).cache_tokens;
  EXPECT_EQ(paired, on_gpus({small, small}).cache_tokens);
  EXPECT_THAT(paired, AllOf(Gt(alone * 19 / 10), Lt(2 * alone)));
}

TEST(Capacity, ShrinksUntilNothingIsSmaller) {
  EXPECT_THAT(smaller_context({100'096, 2048, 512}, false), FieldsAre(49'920, 2048, 512));
  EXPECT_THAT(smaller_context({49'920, 2048, 512}, false), FieldsAre(24'832, 512, 256));
  EXPECT_THAT(smaller_context({100'096, 2048, 512}, true), FieldsAre(100'096, 512, 256));
  EXPECT_THAT(smaller_context({768, 512, 256}, false), FieldsAre(768, 512, 256));
}

TEST(GpuOptions, BadSharesAreRefused) {
  const ScratchModel file;
  for (const float share : {-1.0F, 0.0F, std::numeric_limits<float>::quiet_NaN()}) {
    const ModelOptions options{.source = file.path(), .gpu = {.shares = {share}}};
    EXPECT_THAT([&] { load_model(options); }, testing::throws_error(ErrorCode::kLimit, "shares"));
  }
}

TEST(GpuOptions, WithoutAGpuTheModelRunsAndSaysSo) {
  const ScratchModel file;
  file.load();
  if (ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_GPU) != nullptr) {
    GTEST_SKIP() << "there is a GPU";
  }
  ::testing::internal::CaptureStderr();
  const auto model = load_model({.source = file.path(), .gpu = {99, GpuSplit::kNone, {3, 1}, 1}});
  EXPECT_THAT(::testing::internal::GetCapturedStderr(), ::testing::HasSubstr("has no GPU"));
  EXPECT_EQ(model->capacity().cache_tokens, file.load()->capacity().cache_tokens);
}

}  // namespace
}  // namespace maskwright::model
