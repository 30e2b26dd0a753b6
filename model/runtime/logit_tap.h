// Shows logits to an editor while they are still in llama.cpp's compute graph.
#pragma once

#include <ggml.h>

#include <cstddef>
#include <exception>
#include <span>
#include <vector>

#include "maskwright/model.h"

namespace maskwright::model {

/// llama.cpp cuts a batch into micro-batches, and computes one tensor of logits for each, which
/// may have no rows. With a unified attention cache the rows keep the batch's order, so counting
/// them tells which is which.
class LogitTap {
 public:
  /// The context's cb_eval. Its user data is the tap.
  static bool on_tensor(ggml_tensor* tensor, bool asking, void* tap);

  /// Whether llama.cpp has a CUDA device to compute on.
  static bool cuda_present();

  /// Starts a forward pass, which `edit` outlives.
  void begin(std::span<const BatchToken> batch, const LogitEditor& edit);

  /// Ends the pass, and rethrows what the editor threw. Returns how many rows it was shown: none
  /// without begin(), or if they were in memory that is neither the host's nor CUDA's.
  std::size_t end();

  /// An edited row of the last pass, or nothing unless its token had `keeps_logits`.
  std::span<const float> kept(std::size_t row) const;

 private:
  struct Row {
    bool is_kept = false;
    std::vector<float> logits;
  };

  void show(const ggml_tensor& logits);

  const LogitEditor* edit_ = nullptr;
  std::vector<Row> rows_;
  std::size_t rows_shown_ = 0;
  std::exception_ptr failure_;
};

}  // namespace maskwright::model
