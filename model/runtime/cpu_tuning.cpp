#include "model/runtime/cpu_tuning.h"

#include <dlfcn.h>
#include <llama.h>

#include <string_view>

#include "model/system.h"

namespace maskwright::model {

void stop_threads_from_spinning() {
  for (const char* name : {"KMP_BLOCKTIME", "OMP_WAIT_POLICY"}) {
    if (!environment_variable(name).empty()) return;
  }
  // Found at run time, since llama.cpp may be built with another OpenMP or with none.
  if (void* set_defaults = dlsym(RTLD_DEFAULT, "kmp_set_defaults")) {
    reinterpret_cast<void (*)(const char*)>(set_defaults)("KMP_BLOCKTIME=0");
  }
}

bool prefers_8_bit_cache(const llama_model* model, const GgufMetadata& metadata) {
  static const bool lacks_f16c = [] {
    const std::string_view features = llama_print_system_info();
    const auto has = [&](const char* name) { return features.find(name) != features.npos; };
    return has("SSE3 = 1") && !has("F16C = 1");
  }();
  const bool has_gpu = ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_GPU) != nullptr ||
                       ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_IGPU) != nullptr;
  const bool quantized = llama_model_size(model) < 2 * llama_model_n_params(model);
  // A bias, as in Qwen2, can make a few of a key's values so large that 8 bits lose the rest.
  return lacks_f16c && !has_gpu && quantized && !metadata.has_tensor("blk.0.attn_k.bias");
}

}  // namespace maskwright::model
