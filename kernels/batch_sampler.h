// One decoding step for a batch: recipes in, and tokens out, wherever the logits are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>

#include "kernels/jobs.h"
#include "kernels/recipe.h"

namespace maskwright::kernels {

constexpr std::size_t kMostAdjustments = 8192;

struct RowPlan {
  const Recipe* mask = nullptr;
  /// Without one, the row is masked in place, for the caller to sample.
  std::optional<Draw> draw;
  /// For a draw from float32 logits, and at most kMostAdjustments.
  std::span<const Adjustment> adjustments;
  Penalties penalties;
};

/// How a device shares out the rows that it samples. The choice changes no token.
enum class Launch : std::uint8_t {
  kBlockPerRow,
  kSplitRows,  ///< Where there are fewer than kRowsThatFillADevice.
};

struct DeviceOptions {
  /// The pool takes this on the device, and as much again of pinned host memory.
  std::size_t pool_bytes = std::size_t{32} << 20U;
  Launch launch = Launch::kBlockPerRow;
  bool takes_adjustments = true;  ///< They take 128 KiB a row, on the device and on the host.
};

/// Use it on one thread at a time. On a device, every call can throw DeviceError.
class BatchSampler {
 public:
  // Both take up to `rows` masks a step, of `mask_words` words each.

  static std::unique_ptr<BatchSampler> on_cpu(std::size_t rows, std::size_t mask_words);
  /// No CUDA memory is allocated or freed after this call, since that would stall the model's own
  /// stream.
  static std::unique_ptr<BatchSampler> on_cuda(int device, std::size_t rows, std::size_t mask_words,
                                               const DeviceOptions& options = {});

  virtual ~BatchSampler() = default;

  /// Gets the step's masks ready, which needs no logits. It keeps no pointer into `rows`.
  virtual void prepare(std::span<const RowPlan> rows) = 0;

  /// Carries out the prepared plans from `first_row` on, one for each row of `logits`, and returns
  /// when that is done. The logits must be completely written. Fills in `choices` and `top`, which
  /// match the rows of `logits`, for the rows whose draws ask for them.
  virtual void run(const Logits& logits, std::size_t first_row, std::span<Choice> choices,
                   std::span<TopLogprobs> top = {}) = 0;

  /// In place of run(): applies the prepared masks to the listed rows, after the work that is
  /// queued on `stream`, a cudaStream_t. A device does not wait for that before the next prepare().
  virtual void queue_masking(const Logits& logits, std::span<const std::int32_t> rows,
                             void* stream) = 0;
};

}  // namespace maskwright::kernels
