// Runs many requests on one model, each under its own constraint.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "maskwright/constraint.h"
#include "maskwright/error.h"
#include "maskwright/model.h"

namespace maskwright {

/// Applied to the tokens that the mask allows, in this order: bias, temperature, top_k, top_p,
/// min_p. Given the same logits, a seed gives the same tokens on every CPU and GPU.
struct Sampling {
  std::map<TokenId, float> logit_bias;
  float temperature = 1.0F;  ///< Zero always takes the best token.
  std::size_t top_k = 0;     ///< Zero keeps every token.
  float top_p = 1.0F;
  float min_p = 0.0F;  ///< Drops the tokens under this share of the best one's probability.
  std::optional<std::uint64_t> seed;
};

/// What happens to a constrained output when its tokens run out.
enum class OnLimit : std::uint8_t {
  kClose,     ///< It is steered to a valid end in time.
  kTruncate,  ///< It is cut off.
};

struct GenerationRequest {
  static constexpr std::size_t kDefaultMaxTokens = 1024;

  std::vector<TokenId> prompt;
  std::optional<Constraint> constraint;
  /// The end token counts. Lowered to the room that the prompt leaves in the context.
  std::size_t max_tokens = kDefaultMaxTokens;
  OnLimit on_limit = OnLimit::kClose;
  Sampling sampling;
  /// Left out of the text. One fires only if the text before it satisfies the constraint.
  std::vector<std::string> stop;
  /// End tokens besides the model's own. Masked until the constraint may end.
  std::vector<TokenId> stop_token_ids;
  /// If set, each token comes with its log-probability and with this many of the likeliest tokens.
  std::optional<std::size_t> top_logprobs;
};

/// Taken after the mask, and before anything in Sampling. Always finite.
struct Logprob {
  static constexpr float kFloor = -9999.0F;

  TokenId token = 0;
  float value = 0.0F;
};

struct StepLogprobs {
  Logprob chosen;
  std::vector<Logprob> top;  ///< Likeliest first. Masked tokens are left out.
};

enum class FinishReason : std::uint8_t { kEndToken, kStopToken, kStopString, kLength };

struct Finish {
  FinishReason reason = FinishReason::kEndToken;
  TokenId token = 0;            ///< The last token sampled.
  std::string stop;             ///< The string that fired, for kStopString.
  bool budget_steered = false;  ///< Whether OnLimit::kClose ever masked a token.
};

/// A whole output, or the next piece of one.
struct Output {
  std::string text;                    ///< Valid UTF-8, also in a piece.
  std::size_t tokens = 0;              ///< How many were sampled, the end token included.
  std::vector<StepLogprobs> logprobs;  ///< One for each token but the end token, if asked for.
  std::optional<Finish> finish;        ///< Set on the last piece.
};

namespace generation {
class Mailbox;
class Scheduler;
}  // namespace generation

/// A request that is queued or running. Destroying it cancels the request.
class Generation {
 public:
  Generation(Generation&&) noexcept = default;
  Generation& operator=(Generation&& other) noexcept;
  Generation(const Generation&) = delete;
  Generation& operator=(const Generation&) = delete;
  ~Generation();

  /// Waits for news, and returns all of it since the last call. Throws Error if the request failed.
  Output next();

  /// As next(), but returns an empty piece if `patience` runs out first.
  Output next(std::chrono::milliseconds patience);

  /// Waits for the end, and returns all that next() has not.
  Output result();

  /// As result(), but returns nothing, and loses nothing, if `patience` runs out first.
  std::optional<Output> result(std::chrono::milliseconds patience);

 private:
  friend class Generator;

  explicit Generation(std::shared_ptr<generation::Mailbox> mailbox);

  std::shared_ptr<generation::Mailbox> mailbox_;
};

/// Owns the thread that runs `model`, which must outlive it. Safe to share between threads.
/// Destroying it fails the requests that have not finished.
class Generator {
 public:
  /// Throws Error (kIo) if the model's CUDA device cannot be used.
  explicit Generator(Model& model);
  Generator(const Generator&) = delete;
  Generator& operator=(const Generator&) = delete;
  Generator(Generator&&) = delete;
  Generator& operator=(Generator&&) = delete;
  ~Generator();

  /// Queues a request, whose constraint must be compiled for the model's vocabulary. Throws Error
  /// for one that cannot run: ConstraintError (kBudget) if no valid output fits its tokens.
  Generation start(GenerationRequest request);

 private:
  std::unique_ptr<generation::Scheduler> scheduler_;
};

}  // namespace maskwright
