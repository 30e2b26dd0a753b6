// On the CPU, the attention cache gets about half a gigabyte. On GPUs it gets what is free, less
// working memory. A layer's cache is on the GPU that has its weights, so a GPU with a third of the
// weights needs a third of each token's cache, and the one that fills first sets the size.
//
// An 8B model takes 128 KiB a token. With 16 GB of weights on an 80 GB card, that gives about
// 420,000 tokens for all requests.
#include "model/runtime/capacity.h"

#include <algorithm>
#include <cstdint>

namespace maskwright::model {
namespace {

constexpr std::size_t kMebibyte = std::size_t{1} << 20U;

// These are llama.cpp's defaults for a GPU, and what suits a CPU or a GPU that is nearly full.
constexpr ContextSize kLargeBatches{0, 2048, 512};
constexpr ContextSize kSmallBatches{0, 512, 256};
/// Large batches are not worth a cache that is smaller than this.
constexpr std::size_t kLeastCacheForLargeBatches = 32768;

/// llama.cpp rounds a context up to a multiple of this.
constexpr std::size_t kCacheStep = 256;
constexpr std::size_t kLeastCacheTokens = 512;

/// For activations, CUDA's libraries and the sampler.
constexpr std::size_t kWorkingBytes = 1024 * kMebibyte;
/// For each pair of a cached token and one in the micro-batch: a mask in 32 bits, and again in 16.
constexpr std::size_t kMaskBytes = 6;
constexpr double kUsableShare = 0.9;

/// There is room for long prompts, however large the model.
std::size_t tokens_on_cpu(const ModelShape& shape) {
  return std::clamp<std::size_t>(
      512 * kMebibyte / std::max<std::size_t>(shape.cache_bytes_per_token, 1), 8192, 32768);
}

std::size_t tokens_on_gpus(const ModelShape& shape, std::span<const GpuMemory> gpus,
                           std::size_t micro_batch) {
  double weights = 0;
  for (const GpuMemory& gpu : gpus) weights += static_cast<double>(gpu.weight_bytes);
  const auto working =
      static_cast<double>(kWorkingBytes + micro_batch * shape.vocabulary * sizeof(float));
  double tokens = UINT32_MAX;
  for (const GpuMemory& gpu : gpus) {
    const double share = static_cast<double>(gpu.weight_bytes) / weights;
    const double token_bytes = share * static_cast<double>(shape.cache_bytes_per_token) +
                               static_cast<double>(kMaskBytes * micro_batch);
    const double spare = kUsableShare * static_cast<double>(gpu.free_bytes) - working;
    tokens = std::min(tokens, std::max(spare, 0.0) / token_bytes);
  }
  return std::max(static_cast<std::size_t>(tokens) / kCacheStep * kCacheStep, kLeastCacheTokens);
}

}  // namespace

ContextSize size_context(const ModelShape& shape, std::span<const GpuMemory> gpus,
                         std::size_t sequences, std::size_t wanted_tokens) {
  const std::size_t most = wanted_tokens != 0 ? wanted_tokens : sequences * shape.trained_tokens;
  const std::size_t needed = wanted_tokens != 0 ? most : std::min(most, kLeastCacheForLargeBatches);
  const bool has_room =
      !gpus.empty() && tokens_on_gpus(shape, gpus, kLargeBatches.micro_batch_tokens) >= needed;
  ContextSize size = has_room ? kLargeBatches : kSmallBatches;
  const std::size_t room =
      gpus.empty() ? tokens_on_cpu(shape) : tokens_on_gpus(shape, gpus, size.micro_batch_tokens);
  size.cache_tokens = wanted_tokens != 0 ? wanted_tokens : std::min(most, room);
  return size;
}

ContextSize smaller_context(const ContextSize& size, bool keeps_cache) {
  ContextSize smaller = size;
  if (!keeps_cache && size.cache_tokens >= 2 * kLeastCacheTokens) {
    smaller.cache_tokens = size.cache_tokens / 2 / kCacheStep * kCacheStep;
  }
  if (keeps_cache || smaller.cache_tokens < kLeastCacheForLargeBatches) {
    smaller.batch_tokens = kSmallBatches.batch_tokens;
    smaller.micro_batch_tokens = kSmallBatches.micro_batch_tokens;
  }
  return smaller;
}

}  // namespace maskwright::model
