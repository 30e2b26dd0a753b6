// How large a context and its batches are, given the model and the memory that there is.
#pragma once

#include <cstddef>
#include <span>

namespace maskwright::model {

struct ModelShape {
  std::size_t trained_tokens = 0;
  std::size_t vocabulary = 0;
  std::size_t cache_bytes_per_token = 0;
};

/// Of one GPU, once the weights are loaded.
struct GpuMemory {
  std::size_t weight_bytes = 0;
  std::size_t free_bytes = 0;
};

struct ContextSize {
  std::size_t cache_tokens = 0;
  std::size_t batch_tokens = 0;
  std::size_t micro_batch_tokens = 0;

  bool operator==(const ContextSize&) const = default;
};

/// `gpus` is empty unless they hold every layer. A `wanted_tokens` other than zero is kept.
ContextSize size_context(const ModelShape& shape, std::span<const GpuMemory> gpus,
                         std::size_t sequences, std::size_t wanted_tokens);

/// What to try after `size` did not fit, or the same if there is nothing smaller.
ContextSize smaller_context(const ContextSize& size, bool keeps_cache);

}  // namespace maskwright::model
