// The CUDA kernel, as host code sees it.
#pragma once

#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>

namespace maskwright::kernels {

/// Every pointer is to device memory.
struct DeviceBatch {
  float* logits = nullptr;
  std::size_t width = 0;
  std::size_t stride = 0;
  const std::uint32_t* rows = nullptr;   ///< For each mask, the row of logits that it applies to.
  const std::uint32_t* masks = nullptr;  ///< `mask_count` masks of `mask_words` words each.
  std::size_t mask_count = 0;
  std::size_t mask_words = 0;  ///< Enough to cover `width`.
};

/// Queues the masking of a batch, which must not be empty, on `stream`.
cudaError_t launch_apply_mask(DeviceBatch batch, cudaStream_t stream);

}  // namespace maskwright::kernels
