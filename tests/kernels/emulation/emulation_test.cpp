// What only an emulated device can show, and that the emulation catches what it claims to.
#include <gmock/gmock.h>

#include <numeric>
#include <thread>
#include <vector>

#include "cuda_runtime.h"
#include "kernels/cuda/runtime.h"
#include "tests/kernels/cases.h"
#include "tests/kernels/emulation/control.h"

namespace maskwright::kernels {
namespace {

TEST(Emulation, AMissingBarrierGivesAWrongResult) {
  const auto reversed = [](bool has_barrier) {
    std::vector<unsigned> shared(64);
    std::vector<unsigned> result(64);
    const auto thread = [&] {
      shared[threadIdx.x] = threadIdx.x + 1;
      if (has_barrier) __syncthreads();
      result[threadIdx.x] = shared[63 - threadIdx.x];
    };
    emulation::run_grid(thread, {1}, 64);
    return result;
  };
  std::vector<unsigned> expected(64);
  std::iota(expected.rbegin(), expected.rend(), 1);
  EXPECT_EQ(reversed(true), expected);
  EXPECT_NE(reversed(false), expected);
}

TEST(EmulationDeathTest, ThreadsThatFailToMeetAbort) {
  const auto one_warp_waits = [] {
    if (threadIdx.x < 32) __syncthreads();
  };
  const auto one_lane_votes = [] {
    if (threadIdx.x == 0) __ballot_sync(~0U, true);
  };
  EXPECT_DEATH(emulation::run_grid(one_warp_waits, {1}, 64), "only part of it came");
  EXPECT_DEATH(emulation::run_grid(one_lane_votes, {1}, 64), "only part of a warp came");
}

TEST(EmulationDeathTest, TheHostCannotTouchDeviceMemory) {
  const auto processor = cuda_processor(0);
  std::vector<float> logits(8);
  const Logits on_device{processor->lend(logits), LogitType::kFloat32, 1, 8};
  EXPECT_DEATH(cpu_kernels()->apply({on_device, {}, {1}}), "use-after-poison");
}

/// Two rows on the second device. One is sampled and one is masked, and only token 2500 is allowed.
class Step {
 public:
  static constexpr int kWidth = 4000;

  Step() {
    set_[2500 / kWordBits] = 1U << 2500 % kWordBits;
    recipe_.add({&set_});
  }

  void run(BatchSampler& sampler) {
    sampler.prepare(std::array{RowPlan{&recipe_, make_draw({}, 1, 1)}, RowPlan{&recipe_}});
    sampler.run(on_device_, 0, choices_);
  }

  void expect_results() {
    processor_->collect();
    EXPECT_EQ(choices_[0].token, 2500);
    EXPECT_EQ(std::ranges::count(logits_, 0.0F), kWidth + 1);
  }

 private:
  TokenSet set_ = TokenSet(words_for(kWidth));
  Recipe recipe_;
  std::vector<float> logits_ = std::vector<float>(2 * kWidth);
  std::array<Choice, 2> choices_;
  std::unique_ptr<Processor> processor_ = cuda_processor(1);
  Logits on_device_{processor_->lend(logits_), LogitType::kFloat32, 2, kWidth, kWidth};
};

TEST(CudaSampler, ReportsWhicheverCallFailsAndThenCarriesOn) {
  for (std::size_t calls = 0;; ++calls) {
    Step step;
    std::unique_ptr<BatchSampler> sampler;
    const auto attempt = [&] {
      if (!sampler) sampler = BatchSampler::on_cuda(1, 2, words_for(Step::kWidth), {4096});
      step.run(*sampler);
    };
    emulation::fail_after(calls);
    try {
      attempt();
      ASSERT_TRUE(emulation::is_failure_pending()) << "call " << calls << " failed unnoticed";
      emulation::fail_after(std::nullopt);
      EXPECT_GT(calls, 20);
      break;
    } catch (const DeviceError& error) {
      EXPECT_THAT(error.what(), ::testing::HasSubstr("a failure that the test asked for"));
    }
    attempt();
    step.expect_results();
  }
  EXPECT_EQ(emulation::usage().allocations, 0);
  int device = -1;
  ASSERT_EQ(cudaGetDevice(&device), cudaSuccess);
  EXPECT_EQ(device, 0);
}

TEST(CudaSampler, UploadsOnlyReferencesOnceTheMasksAreResident) {
  Step step;
  const auto sampler = BatchSampler::on_cuda(1, 2, words_for(Step::kWidth), {4096});
  step.run(*sampler);
  const emulation::Usage before = emulation::usage();
  step.run(*sampler);
  EXPECT_LT(emulation::usage().uploaded_bytes - before.uploaded_bytes, 160);
  EXPECT_EQ(emulation::usage().downloaded_bytes - before.downloaded_bytes, 2 * 8);
  EXPECT_EQ(emulation::usage().allocations, before.allocations);
  step.expect_results();
}

TEST(CudaSampler, CreatesNoContextOnAnotherDevice) {
  Step step;
  const std::size_t before = emulation::usage().contexts_needed[0];
  std::thread([&] {
    EXPECT_EQ(cuda_device_name(1), "emulated");
    step.run(*BatchSampler::on_cuda(1, 2, words_for(Step::kWidth), {4096}));
  }).join();
  EXPECT_EQ(emulation::usage().contexts_needed[0], before);
  step.expect_results();
}

TEST(CudaSampler, SplitsRowsOnlyIfAsked) {
  for (const auto& [launch, launches] :
       {std::pair{Launch::kBlockPerRow, 3}, {Launch::kSplitRows, 5}}) {
    Step step;
    const std::size_t before = emulation::usage().launches;
    step.run(*BatchSampler::on_cuda(1, 2, words_for(Step::kWidth), {4096, launch}));
    EXPECT_EQ(emulation::usage().launches - before, launches);
    step.expect_results();
  }
}

TEST(CudaSampler, QueuedMaskingReadsItsOwnStepsMasks) {
  constexpr int kWidth = 64;
  const auto processor = cuda_processor(0);
  const auto sampler = BatchSampler::on_cuda(0, 2, words_for(kWidth), {4096});
  const Stream callers;
  std::vector<float> logits(3 * 2 * kWidth);
  float* const on_device = processor->lend(logits);
  for (int step = 0; step < 3; ++step) {
    Recipe recipe;
    recipe.add(10 + step);
    sampler->prepare(std::array{RowPlan{&recipe}, RowPlan{&recipe}});
    sampler->queue_masking({on_device + step * 2 * kWidth, LogitType::kFloat32, 2, kWidth, kWidth},
                           std::array{step % 2}, callers.get());
  }
  callers.wait();
  processor->collect();
  for (int row = 0; row < 6; ++row) {
    const std::span own = std::span(logits).subspan(row * kWidth, kWidth);
    const int step = row / 2;
    EXPECT_EQ(std::ranges::count(own, 0.0F), row % 2 == step % 2 ? 1 : kWidth) << row;
    EXPECT_EQ(own[10 + step], 0) << row;
  }
}

}  // namespace
}  // namespace maskwright::kernels
