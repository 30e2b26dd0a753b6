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
#include "kernels/batch_sampler.h"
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

  /// Works out the next token's mask, and its draw unless needs_host().
  kernels::RowPlan plan();
  bool needs_host() const { return sampler_.needs_host(); }

  // Both follow plan(), and return the next piece of output.

  /// Takes the token that the plan's draw gave.
  Output advance(const kernels::Choice& choice) { return take(sampler_.pick(choice)); }
  /// Samples from `logits`, to which the plan's mask has been applied.
  Output advance(std::span<const float> logits, HostRow& row);

 private:
  Output take(Pick pick);

  const ModelTokens* model_tokens_;
  std::size_t max_length_;
  Guide guide_;
  Sampler sampler_;
  Utf8Assembler characters_;
  StopScanner stops_;
  std::vector<TokenId> tokens_;
  std::size_t step_ = 0;  ///< How many of those were generated.
};

}  // namespace maskwright::generation
