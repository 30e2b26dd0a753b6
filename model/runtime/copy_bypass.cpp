#include "model/runtime/copy_bypass.h"

#include <set>
#include <utility>

namespace maskwright::model {
namespace {

llama_sampler_ptr make_idle_sampler() {
  static llama_sampler_i functions = [] {
    llama_sampler_i idle{};
    idle.name = [](const llama_sampler* /*self*/) { return "maskwright"; };
    idle.apply = [](llama_sampler* /*self*/, llama_token_data_array* /*candidates*/) {};
    idle.backend_init = [](auto... /*arguments*/) { return true; };
    // Whatever is left in `data` would be copied to the host.
    idle.backend_apply = [](llama_sampler* /*self*/, ggml_context* /*context*/,
                            ggml_cgraph* /*graph*/, llama_sampler_data* data) { *data = {}; };
    return idle;
  }();
  llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
  llama_sampler_chain_add(chain.get(), llama_sampler_init(&functions, nullptr));
  return chain;
}

bool has_one_row_per_sequence(const llama_batch& batch) {
  std::set<llama_seq_id> seen;
  for (int i = 0; i < batch.n_tokens; ++i) {
    if (batch.logits[i] != 0 && !seen.insert(batch.seq_id[i][0]).second) return false;
  }
  return true;
}

}  // namespace

void CopyBypass::prepare(const llama_batch& batch) {
  if (!has_one_row_per_sequence(batch)) {
    detach();
    passes_to_wait_ = kPassesBeforeReturning;
  } else if (passes_to_wait_ > 0) {
    --passes_to_wait_;
  } else if (samplers_.empty()) {
    attach();
  }
}

/// A sampler can be set only once. If llama.cpp refuses one, it just goes on copying.
void CopyBypass::attach() {
  for (llama_seq_id id = 0; std::cmp_less(id, llama_n_seq_max(context_)); ++id) {
    llama_set_sampler(context_, id, samplers_.emplace_back(make_idle_sampler()).get());
  }
}

void CopyBypass::detach() {
  for (llama_seq_id id = 0; id < std::ssize(samplers_); ++id)
    llama_set_sampler(context_, id, nullptr);
  samplers_.clear();
}

}  // namespace maskwright::model
