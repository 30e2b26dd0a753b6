// The GPUs that llama.cpp can compute on.
#pragma once

#include <llama.h>

#include <cstddef>
#include <vector>

#include "maskwright/chat_model.h"
#include "model/runtime/capacity.h"

namespace maskwright::model {

/// Make it before the weights are loaded.
class Gpus {
 public:
  /// Throws Error (kLimit) for a share out of range, or a GPU that is not there.
  explicit Gpus(const GpuOptions& options);

  /// They point into this object.
  llama_model_params model_params() const;

  /// Of those that took a part of the model, or of none if some of its layers are on the CPU.
  std::vector<GpuMemory> memory(const llama_model* model) const;

 private:
  struct Gpu {
    ggml_backend_dev_t device;
    std::size_t free_at_first;
  };

  GpuOptions options_;
  std::vector<Gpu> used_;
  bool has_any_ = false;
};

}  // namespace maskwright::model
