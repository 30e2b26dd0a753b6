// Says where each token of an output came from, and what the model wanted in its place.
//
// Under the regex `\d+`, a model that would begin with "The" may get "19" instead. That token is
// sampled, and "The" is what the model preferred. To see this, the row of logits must reach the
// host unmasked, so a traced request is masked and sampled there.
//
// A token is steered if the budget chose it: a revision wrote it, or the budget masked the token
// that the model likes best among those that the constraint allows.
#pragma once

#include <optional>
#include <span>

#include "engine/generation/guide/guide.h"
#include "engine/generation/sampler.h"
#include "kernels/batch_sampler.h"
#include "maskwright/generator.h"

namespace maskwright::generation {

/// Ask it about a token before the guide accepts that token.
class Tracer {
 public:
  /// `tokens` must outlive this.
  explicit Tracer(const ModelTokens& tokens);

  /// Works out the next token's masks, and returns a plan that leaves the logits as they are.
  kernels::RowPlan plan(Guide& guide);

  /// For a token that is sampled from `logits`, after plan().
  TokenTrace of_sampled(std::span<const float> logits, Guide& guide, HostRow& row) const;
  /// For one of the guide's forced bytes.
  static TokenTrace of_forced_text(const Guide& guide);
  /// For the guide's forced end.
  static TokenTrace of_forced_end(Guide& guide);

 private:
  kernels::Recipe unconstrained_;
  std::optional<fsm::Recipe> without_budget_;
};

}  // namespace maskwright::generation
