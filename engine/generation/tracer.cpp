#include "engine/generation/tracer.h"

namespace maskwright::generation {

Tracer::Tracer(const ModelTokens& tokens) { unconstrained_.add({&tokens.unconstrained()}); }

kernels::RowPlan Tracer::plan(Guide& guide) {
  guide.mask();  // Now, while the model computes. The guide keeps it.
  without_budget_ = guide.mask_without_budget();
  return {&unconstrained_};
}

TokenTrace Tracer::of_sampled(std::span<const float> logits, Guide& guide, HostRow& row) const {
  const kernels::Recipe& mask = guide.mask();
  TokenTrace trace{guide.is_dictating() ? TokenSource::kSteered : TokenSource::kSampled};
  const Logprob best = likeliest_token(logits, unconstrained_, row);
  if (mask.allows(best.token)) return trace;
  trace.preferred = best;
  if (without_budget_ && !mask.allows(likeliest_token(logits, *without_budget_, row).token)) {
    trace.source = TokenSource::kSteered;
  }
  return trace;
}

TokenTrace Tracer::of_forced_text(const Guide& guide) {
  return {guide.is_dictating() ? TokenSource::kSteered : TokenSource::kForced};
}

TokenTrace Tracer::of_forced_end(Guide& guide) {
  const std::optional<fsm::Recipe> without_budget = guide.mask_without_budget();
  const bool could_go_on = without_budget && guide.allows_more_than_an_end(*without_budget);
  return {could_go_on ? TokenSource::kSteered : TokenSource::kForced};
}

}  // namespace maskwright::generation
