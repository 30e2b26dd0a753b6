// One decoding step for a batch: recipes in, and tokens out, wherever the logits are.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>

#include "kernels/jobs.h"
#include "kernels/recipe.h"

namespace maskwright::kernels {

struct RowPlan {
  const Recipe* mask = nullptr;
  /// Without one, the row is masked in place, for the caller to sample.
  std::optional<Draw> draw;
};

/// Use it on one thread at a time. On a device, every call can throw DeviceError.
class BatchSampler {
 public:
  static constexpr std::size_t kDefaultPoolBytes = std::size_t{32} << 20U;

  // Both take up to `rows` masks a step, of `mask_words` words each.

  static std::unique_ptr<BatchSampler> on_cpu(std::size_t rows, std::size_t mask_words);
  /// The pool takes `pool_bytes` on the device, and as much again of pinned host memory. No CUDA
  /// memory is allocated or freed after this call, since that would stall the model's own stream.
  static std::unique_ptr<BatchSampler> on_cuda(int device, std::size_t rows, std::size_t mask_words,
                                               std::size_t pool_bytes = kDefaultPoolBytes);

  virtual ~BatchSampler() = default;

  /// Gets the step's masks ready, which needs no logits. It keeps no pointer into `rows`.
  virtual void prepare(std::span<const RowPlan> rows) = 0;

  /// Carries out the prepared plans from `first_row` on, one for each row of `logits`, and returns
  /// when that is done. The logits must be completely written. Fills in `choices`, which match the
  /// rows of `logits`, for the rows that have a draw.
  virtual void run(const Logits& logits, std::size_t first_row, std::span<Choice> choices) = 0;
};

}  // namespace maskwright::kernels
