// A llama, qwen2 or qwen3 network, from transformers' terms to llama.cpp's.
#pragma once

#include <cstddef>
#include <string>

#include "model/convert/json.h"
#include "model/convert/safetensors.h"
#include "model/gguf/writer.h"

namespace maskwright::model {

/// A setting or a tensor that would change the output, and that is not carried over, is refused.
class Network {
 public:
  /// Reads config.json. Throws Error.
  explicit Network(Json config);

  /// The width of the logits.
  std::size_t vocabulary_size() const { return vocabulary_size_; }

  void add_settings(GgufWriter& writer) const;
  /// Checks that `stored` holds exactly this network's tensors. Throws Error.
  void add_tensors(StoredTensors stored, GgufWriter& writer) const;

 private:
  void add_rope(GgufWriter& writer) const;

  Json config_;
  std::string architecture_;
  std::size_t vocabulary_size_;
  std::size_t layers_;
  std::size_t hidden_size_;
  std::size_t feed_forward_size_;
  std::size_t heads_;
  std::size_t key_heads_;
  std::size_t head_size_;
};

}  // namespace maskwright::model
