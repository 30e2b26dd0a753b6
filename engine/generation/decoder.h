// One request's way from logits to text. It knows nothing of batches or threads.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/generation/guide.h"
#include "engine/generation/sampler.h"
#include "engine/generation/stop_scanner.h"
#include "engine/generation/utf8_assembler.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

class Decoder {
 public:
  /// The prompt and the output together stay within `context` tokens. `model_tokens` must outlive
  /// the decoder. Throws Error for a request that cannot run.
  Decoder(const ModelTokens& model_tokens, std::size_t context, GenerationRequest request);

  /// The prompt, and the output so far.
  std::span<const TokenId> tokens() const { return tokens_; }

  /// The most that tokens() can grow to.
  std::size_t max_length() const { return max_length_; }

  void fill_mask(std::span<MaskWord> mask) { guide_.fill_mask(mask); }

  /// Samples from `logits`, to which `mask` has been applied. Returns the next piece of output.
  Output advance(std::span<const float> logits, std::span<const MaskWord> mask,
                 std::vector<Candidate>& scratch);

 private:
  const ModelTokens* model_tokens_;
  std::size_t max_length_;
  Guide guide_;
  Sampler sampler_;
  Utf8Assembler characters_;
  StopScanner stops_;
  std::optional<std::size_t> top_logprobs_;
  std::vector<TokenId> tokens_;
};

}  // namespace maskwright::generation
