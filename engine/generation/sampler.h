// One request's sampling settings. Most need only a draw for the fused kernel. The rest are applied
// to a copy of the masked logits on the host, which the same kernel then samples.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "engine/generation/shaper.h"
#include "kernels/batch_sampler.h"
#include "kernels/kernels.h"
#include "kernels/recipe.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

struct Pick {
  TokenId token = 0;
  std::optional<StepLogprobs> logprobs;
};

/// The row that is being sampled on the host. Requests take turns with one.
class HostRow {
 public:
  /// Copies the logits, and applies `mask` to the copy. If every allowed logit is -inf or NaN, they
  /// all become zero, so that the allowed tokens are equally likely.
  void load(std::span<const float> logits, const kernels::Recipe& mask);

  /// They may be edited freely, since sample() applies the mask again.
  std::span<float> logits() { return logits_; }

  kernels::Choice sample(const kernels::Draw& draw);

 private:
  std::unique_ptr<kernels::Kernels> kernels_ = kernels::cpu_kernels();
  std::vector<float> logits_;
  std::vector<MaskWord> mask_;
};

/// The log-probability and rank of a prompt's `token`, with the `count` likeliest tokens.
StepLogprobs score(std::span<const float> logits, const kernels::Recipe& mask, TokenId token,
                   std::size_t count, HostRow& row);

/// The best token that `mask` allows, with its log-probability among those.
Logprob likeliest_token(std::span<const float> logits, const kernels::Recipe& mask, HostRow& row);

/// A token depends only on its logits, the tokens before it, the seed and `step`, which counts the
/// output's tokens.
class Sampler {
 public:
  /// Throws Error (kInvalid) for a setting out of range.
  Sampler(Sampling settings, std::optional<std::size_t> top_logprobs,
          std::span<const TokenId> prompt = {});

  /// If so, call sample(). Otherwise give the kernel plan(), and what it chose to pick().
  bool needs_host() const;

  /// It has a draw unless needs_host(), and lasts until note() or forget().
  kernels::RowPlan plan(const kernels::Recipe& mask, std::size_t step) const;
  Pick pick(const kernels::Choice& choice, const kernels::TopLogprobs& top) const;

  /// `logits` are the model's, with or without `mask` applied.
  Pick sample(std::span<const float> logits, const kernels::Recipe& mask, std::size_t step,
              HostRow& row);

  /// For a token that was the only way forward.
  Pick certain(TokenId token) const;

  /// Takes each token of the output.
  void note(TokenId token) { shaper_.note(token); }
  /// Takes back the last of them.
  void forget(std::span<const TokenId> tokens) { shaper_.forget(tokens); }

 private:
  kernels::Draw draw(std::size_t step) const;

  Shaper shaper_;
  std::optional<std::size_t> top_logprobs_;
  std::uint64_t seed_;
};

}  // namespace maskwright::generation
