#include <cuda_runtime_api.h>
#include <gtest/gtest.h>

#include "tests/kernels/mask_cases.h"

namespace maskwright::kernels {
namespace {

TEST(BatchMasker, MasksRowsOnADevice) {
  int devices = 0;
  if (cudaGetDeviceCount(&devices) != cudaSuccess || devices == 0) GTEST_SKIP() << "no GPU";

  BatchMasker masker;
  for (const MaskCase& batch : mask_cases()) {
    std::vector<float> buffer = batch.buffer;
    const std::size_t bytes = buffer.size() * sizeof(float);
    void* memory = nullptr;
    ASSERT_EQ(cudaMalloc(&memory, bytes), cudaSuccess);
    ASSERT_EQ(cudaMemcpy(memory, buffer.data(), bytes, cudaMemcpyHostToDevice), cudaSuccess);
    ASSERT_EQ(cudaDeviceSynchronize(), cudaSuccess);

    masker.apply({static_cast<float*>(memory) + batch.offset, batch.width, batch.stride, 0},
                 batch.row_masks());

    ASSERT_EQ(cudaMemcpy(buffer.data(), memory, bytes, cudaMemcpyDeviceToHost), cudaSuccess);
    ASSERT_EQ(cudaFree(memory), cudaSuccess);
    ASSERT_TRUE(batch.is_masked(buffer)) << batch.name();
  }
}

}  // namespace
}  // namespace maskwright::kernels
