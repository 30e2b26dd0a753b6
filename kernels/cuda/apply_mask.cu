// One thread per token. A warp's 32 threads share one mask word and write neighbouring logits, so
// stores coalesce at any width or alignment. No logit is read, and an allowed one is not touched.
#include "kernels/cuda/apply_mask.h"

#include <cuda_runtime.h>
#include <math_constants.h>

#include <algorithm>

namespace maskwright::kernels {
namespace {

constexpr unsigned kWordBits = 32;
constexpr unsigned kBlockThreads = 256;
constexpr std::size_t kMaxGridHeight = 65535;

__global__ void apply_mask_kernel(const DeviceBatch batch) {
  const std::size_t token = std::size_t{blockIdx.x} * kBlockThreads + threadIdx.x;
  if (token >= batch.width) return;
  for (std::size_t mask = blockIdx.y; mask < batch.mask_count; mask += gridDim.y) {
    const std::uint32_t word = batch.masks[mask * batch.mask_words + token / kWordBits];
    if (((word >> (token % kWordBits)) & 1U) == 0) {
      batch.logits[batch.rows[mask] * batch.stride + token] = -CUDART_INF_F;
    }
  }
}

}  // namespace

cudaError_t launch_apply_mask(DeviceBatch batch, cudaStream_t stream) {
  const dim3 grid(static_cast<unsigned>((batch.width + kBlockThreads - 1) / kBlockThreads),
                  static_cast<unsigned>(std::min(batch.mask_count, kMaxGridHeight)));
  void* argument = &batch;
  // Unlike <<<>>>, this returns its own error, and not one that an earlier call left behind.
  return cudaLaunchKernel(apply_mask_kernel, grid, dim3(kBlockThreads), &argument, 0, stream);
}

}  // namespace maskwright::kernels
