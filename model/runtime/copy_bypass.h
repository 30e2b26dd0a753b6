// Keeps llama.cpp from copying every row of logits to the host after each pass.
#pragma once

#include <llama-cpp.h>

#include <cstddef>
#include <vector>

namespace maskwright::model {

/// llama.cpp skips that copy if each sequence has a backend sampler. So this class sets dummy
/// samplers, which compute nothing and leave the graph as it was.
///
/// With any sampler set, llama.cpp refuses a batch in which one sequence wants several rows, as
/// when a prompt is scored. So the samplers are removed for such a batch. Each change makes
/// llama.cpp plan its memory again, which takes milliseconds, so they then stay off for a while.
class CopyBypass {
 public:
  static constexpr std::size_t kPassesBeforeReturning = 64;

  /// The context outlives this.
  explicit CopyBypass(llama_context* context) : context_(context) {}
  CopyBypass(const CopyBypass&) = delete;
  CopyBypass& operator=(const CopyBypass&) = delete;
  ~CopyBypass() { detach(); }

  /// Call it before each llama_decode().
  void prepare(const llama_batch& batch);

 private:
  void attach();
  void detach();

  llama_context* context_;
  std::vector<llama_sampler_ptr> samplers_;  // By sequence.
  std::size_t passes_to_wait_ = 0;
};

}  // namespace maskwright::model
