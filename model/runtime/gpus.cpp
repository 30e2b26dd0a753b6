#include "model/runtime/gpus.h"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iostream>
#include <string>
#include <utility>

#include "maskwright/error.h"

namespace maskwright::model {
namespace {

std::vector<ggml_backend_dev_t> devices_of(enum ggml_backend_dev_type type) {
  std::vector<ggml_backend_dev_t> devices;
  for (std::size_t i = 0; i < ggml_backend_dev_count(); ++i) {
    ggml_backend_dev_t device = ggml_backend_dev_get(i);
    if (ggml_backend_dev_type(device) == type) devices.push_back(device);
  }
  return devices;
}

std::size_t free_bytes(ggml_backend_dev_t device) {
  std::size_t free = 0;
  std::size_t total = 0;
  ggml_backend_dev_memory(device, &free, &total);
  return free;
}

void check_shares(const std::vector<float>& shares) {
  const auto is_usable = [](float share) { return std::isfinite(share) && share >= 0; };
  if (shares.empty() || (std::ranges::all_of(shares, is_usable) && std::ranges::max(shares) > 0)) {
    return;
  }
  throw Error(ErrorCode::kLimit, "the GPUs' shares must be finite, at least 0, and not all 0");
}

llama_split_mode split_mode(GpuSplit split) {
  if (split == GpuSplit::kNone) return LLAMA_SPLIT_MODE_NONE;
  return split == GpuSplit::kRow ? LLAMA_SPLIT_MODE_ROW : LLAMA_SPLIT_MODE_LAYER;
}

}  // namespace

Gpus::Gpus(const GpuOptions& options) : options_(options) {
  check_shares(options.shares);
  // llama.cpp takes integrated GPUs only if there are no others. Their memory is the host's.
  const std::vector<ggml_backend_dev_t> discrete = devices_of(GGML_BACKEND_DEVICE_TYPE_GPU);
  const std::size_t count =
      discrete.empty() ? devices_of(GGML_BACKEND_DEVICE_TYPE_IGPU).size() : discrete.size();
  has_any_ = count > 0;
  const std::size_t named = std::max(options.main_gpu + 1, options.shares.size());
  if (!has_any_ && (options.layers > 0U || named > 1)) {
    std::cerr << "maskwright: llama.cpp has no GPU here, so the model runs on the CPU\n";
  } else if (has_any_ && named > count) {
    throw Error(ErrorCode::kLimit, "the options name GPU " + std::to_string(named - 1) +
                                       ", but the last is " + std::to_string(count - 1));
  }
  options_.shares.resize(llama_max_devices());
  for (std::size_t i = 0; i < discrete.size(); ++i) {
    // Asking a GPU for its free memory creates a context there.
    const bool is_used = options.split == GpuSplit::kNone
                             ? i == options.main_gpu
                             : options.shares.empty() || options_.shares.at(i) > 0;
    if (is_used && options.layers != 0U) used_.push_back({discrete[i], free_bytes(discrete[i])});
  }
}

llama_model_params Gpus::model_params() const {
  llama_model_params params = llama_model_default_params();
  if (!has_any_) return params;
  if (options_.layers) {
    params.n_gpu_layers =
        static_cast<std::int32_t>(std::min<std::size_t>(*options_.layers, INT32_MAX));
  }
  params.split_mode = split_mode(options_.split);
  params.main_gpu = static_cast<std::int32_t>(options_.main_gpu);
  params.tensor_split = options_.shares.data();  // All zeros stand for the default.
  return params;
}

std::vector<GpuMemory> Gpus::memory(const llama_model* model) const {
  // The output counts as a layer, and is the first to go to a GPU.
  if (options_.layers && std::cmp_less_equal(*options_.layers, llama_model_n_layer(model)))
    return {};
  std::vector<GpuMemory> memory;
  for (const auto& [device, free_at_first] : used_) {
    const std::size_t free = free_bytes(device);
    if (free < free_at_first) memory.push_back({free_at_first - free, free});
  }
  return memory;
}

}  // namespace maskwright::model
