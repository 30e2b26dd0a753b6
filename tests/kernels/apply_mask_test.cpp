#include "maskwright/apply_mask.h"

#include <gmock/gmock.h>

#include "tests/kernels/mask_cases.h"

namespace maskwright::kernels {
namespace {

constexpr float kMasked = -std::numeric_limits<float>::infinity();

TEST(ApplyMask, TokenIsBitOfWordAndPaddingIsMasked) {
  std::vector<float> expected(70, kMasked);
  for (const std::size_t token : {0, 2, 31, 33}) expected[token] = 1.5F;
  const std::vector<std::uint32_t> mask = {0x80000005U, 0b10U};

  for (const auto apply : {apply_mask, apply_mask_reference<float>}) {
    std::vector<float> logits(expected.size(), 1.5F);
    apply(logits, mask);
    EXPECT_EQ(logits, expected);
  }
}

TEST(ApplyMask, EveryKernelEqualsTheReference) {
  for (const MaskCase& batch : mask_cases()) {
    for (const CpuKernel& kernel : cpu_kernels()) {
      ASSERT_TRUE(batch.is_masked(batch.after(kernel.apply)))
          << kernel.name << ", " << batch.name();
    }
  }
}

TEST(BatchMasker, MasksRowsOnTheHost) {
  BatchMasker masker;
  for (const MaskCase& batch : mask_cases()) {
    std::vector<float> buffer = batch.buffer;
    masker.apply({buffer.data() + batch.offset, batch.width, batch.stride}, batch.row_masks());
    ASSERT_TRUE(batch.is_masked(buffer)) << batch.name();
  }
}

// Holds without CUDA, without a driver, and on a GPU.
TEST(BatchMasker, ReportsAMissingDeviceAndCarriesOn) {
  float logit = 1;
  const std::uint32_t word = 0;
  const std::array masks = {RowMask(&word, 1)};
  BatchMasker masker;

  const auto on_missing_device = [&] { masker.apply({&logit, 1, 1, 9999}, masks); };
  for (int attempt = 0; attempt < 2; ++attempt) {
    EXPECT_THAT(on_missing_device, testing::ThrowsMessage<DeviceError>(testing::HasSubstr("CUDA")));
  }
  EXPECT_EQ(logit, 1);

  masker.apply({&logit, 1, 1}, masks);
  EXPECT_EQ(logit, kMasked);
}

}  // namespace
}  // namespace maskwright::kernels
