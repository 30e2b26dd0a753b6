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
  std::size_t prompt_size() const { return tokens_.size() - step_; }

  /// The most that tokens() can grow to.
  std::size_t max_length() const { return max_length_; }
  bool reuses_cache() const { return reuses_cache_; }

  /// The first position whose logits are needed. It is the last, unless the prompt is being scored.
  std::size_t first_wanted() const { return is_scoring() ? scored_ : tokens_.size() - 1; }
  /// Takes the logits at first_wanted(), which is not the last position.
  Output score(std::span<const float> logits, const kernels::Recipe& mask, HostRow& row);

  /// Works out the next token's mask, and its draw unless needs_host().
  kernels::RowPlan plan();
  bool needs_host() const { return sampler_.needs_host(); }

  // Both follow plan(), and return the next piece of output.

  /// Takes the token that the plan's draw gave.
  Output advance(const kernels::Choice& choice) { return take(sampler_.pick(choice)); }
  /// Samples from `logits`, to which the plan's mask has been applied.
  Output advance(std::span<const float> logits, HostRow& row);

  /// Takes the tokens that the constraint dictates from here, which need no logits.
  Output skip_forced();

 private:
  bool is_scoring() const { return prompt_logprobs_ && scored_ + 1 < prompt_size(); }
  Output take(Pick pick);
  Output take_forced(TokenId token);
  std::optional<std::string> write(const Written& written, Output& piece);

  const ModelTokens* model_tokens_;
  std::size_t max_length_;
  Guide guide_;
  Sampler sampler_;
  StopScanner stops_;
  std::vector<TokenId> tokens_;
  std::size_t step_ = 0;  ///< How many of those were generated.
  std::optional<std::size_t> prompt_logprobs_;
  std::size_t scored_ = 0;
  bool includes_stop_;
  bool reuses_cache_;

  Utf8Assembler reasoning_;
  Utf8Assembler answer_;
  Utf8Assembler section_;
};

}  // namespace maskwright::generation
