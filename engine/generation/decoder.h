// Takes one request from logits to text. It knows nothing of batches or threads.
//
// For each token the batch calls plan() for the mask, advance() with what was sampled, and then
// proceed(), which adds any forced tokens. The Guide makes the masks, the Sampler picks tokens, the
// Transcriber turns them into text, and the Landing holds that text back while it may be revised.
#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "engine/generation/guide/guide.h"
#include "engine/generation/landing/landing.h"
#include "engine/generation/sampler.h"
#include "engine/generation/tracer.h"
#include "engine/generation/transcriber.h"
#include "kernels/batch_sampler.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

class Decoder {
 public:
  /// The prompt and the output together stay within `context` tokens. `model_tokens` must outlive
  /// the decoder. Throws Error for a request that cannot run.
  Decoder(const ModelTokens& model_tokens, std::size_t context, GenerationRequest request);

  /// The prompt, and the output so far, some of which may yet be taken back.
  std::span<const TokenId> tokens() const { return tokens_; }
  std::size_t prompt_size() const { return prompt_size_; }
  /// How many of tokens() have stayed the same since the last call.
  std::size_t take_unchanged();

  bool reuses_cache() const { return reuses_cache_; }

  /// The first position whose logits are needed. It is the last, unless the prompt is being scored.
  std::size_t first_wanted() const { return is_scoring() ? scored_ : tokens_.size() - 1; }
  /// Takes the logits at first_wanted(), which is not the last position.
  Output score(std::span<const float> logits, const kernels::Recipe& mask, HostRow& row);

  /// Works out the next token's mask, and its draw unless needs_host().
  kernels::RowPlan plan();
  bool needs_host() const { return tracer_ || sampler_.needs_host(); }

  // Both follow plan(), and return the next piece of output, which is empty while it is held back.

  /// Takes the token that the plan's draw gave.
  Output advance(const kernels::Choice& choice, const kernels::TopLogprobs& top);
  /// Samples from `logits`, to which the plan's mask has been applied.
  Output advance(std::span<const float> logits, HostRow& row);

  /// Does everything that needs no logits. It takes the tokens that the constraint forces from
  /// here, and revises a draft that is over its budget.
  Output proceed();

 private:
  bool is_scoring() const { return prompt_logprobs_ && scored_ + 1 < prompt_size(); }
  /// With the prefill, which the budget, the guide and the landing all count as output.
  std::span<const TokenId> output() const { return tokens().subspan(prompt_size_ - prefilled_); }
  bool is_full() const { return has_ended_ || (is_drafting() && landing_->is_full()); }
  bool is_drafting() const { return landing_ && landing_->is_holding(); }
  void take(Pick pick, bool is_forced, const TokenTrace& trace);
  void take_forced();
  void apply(const Revision& revision);
  void take_back(std::size_t kept);
  Output release();
  void report_steering(Finish& finish);

  const ModelTokens* model_tokens_;
  std::size_t prefilled_;
  std::size_t budget_;
  Guide guide_;
  Sampler sampler_;
  Transcriber fresh_transcriber_;
  Transcriber transcriber_;
  std::optional<Landing> landing_;
  std::optional<Tracer> tracer_;
  Output unsent_;  ///< Output that is not yet released, if there is no landing.
  bool has_ended_ = false;

  std::vector<TokenId> tokens_;
  std::size_t prompt_size_;
  std::size_t unchanged_;
  std::optional<std::size_t> prompt_logprobs_;
  std::size_t scored_ = 0;
  OnLimit on_limit_;
  bool reuses_cache_;
};

}  // namespace maskwright::generation
