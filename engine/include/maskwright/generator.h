// Runs many requests on one model, each under its own constraint.
#pragma once

#include <array>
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
#include "maskwright/sections.h"

namespace maskwright {

/// Mirostat 2, which steers the surprise of the sampled tokens towards `tau` bits.
struct Mirostat {
  float tau = 5.0F;
  float eta = 0.1F;
};

/// Applied to the tokens that the mask allows, in this order: bias, penalties, temperature, top_k,
/// top_p, top_a, min_p, tfs, eta_cutoff, epsilon_cutoff, typical_p. Each leaves at least one token.
/// Given the same logits, a seed gives the same tokens on every CPU and GPU.
struct Sampling {
  std::map<TokenId, float> logit_bias;
  float temperature = 1.0F;  ///< Zero always takes the best token.
  std::size_t top_k = 0;     ///< Zero keeps every token.
  float top_p = 1.0F;
  float min_p = 0.0F;  ///< Drops the tokens under this share of the best one's probability.
  std::optional<std::uint64_t> seed;

  /// Divides the positive logits, and multiplies the others, of the prompt's and output's tokens.
  float repetition_penalty = 1.0F;
  float frequency_penalty = 0.0F;  ///< Taken off a logit for each time that the output has it.
  float presence_penalty = 0.0F;   ///< Taken off once, if the output has it.

  float top_a = 0.0F;       ///< Drops p < top_a * (the best p)^2.
  float tfs = 1.0F;         ///< Tail-free sampling: the share of the second differences to keep.
  float eta_cutoff = 0.0F;  ///< Drops p < min(eta, sqrt(eta) * exp(-entropy)).
  float epsilon_cutoff = 0.0F;       ///< Drops p < epsilon.
  float typical_p = 1.0F;            ///< The mass to keep of the most typical tokens.
  std::optional<Mirostat> mirostat;  ///< Replaces everything after the temperature.
};

/// What happens to a constrained output when its tokens run out.
enum class OnLimit : std::uint8_t {
  kClose,     ///< It is steered to a valid end in time.
  kTruncate,  ///< It is cut off.
  kReport,    ///< As kClose, but if that changed a value, the reason is FinishReason::kLength.
};

struct GenerationRequest {
  static constexpr std::size_t kDefaultMaxTokens = 4096;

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
  /// The same for the prompt, from its second token on.
  std::optional<std::size_t> prompt_logprobs;

  std::optional<Reasoning> reasoning;
  Sections sections;

  // These four give way wherever they would leave the constraint no token.
  std::size_t min_tokens = 0;  ///< No end or stop counts before so many.
  bool ignore_eos = false;     ///< Masks the model's end tokens.
  std::vector<TokenId> banned_tokens;
  std::vector<TokenId> allowed_tokens;  ///< Empty allows all.

  bool include_stop = false;        ///< Keeps the stop string or stop token in the text.
  bool skip_special_tokens = true;  ///< Otherwise free text has the names of control tokens.
  /// Whether a request that runs alone starts from what earlier ones left in the model's cache.
  /// That can change the logits' last bits, so the default is false with a seed, and otherwise
  /// true.
  std::optional<bool> reuse_cache;
  /// Whether an output is drafted without its budget, and revised only if it does not fit. Its last
  /// pieces are then held back. Otherwise the budget masks tokens as they come, which cuts
  /// whichever value is being written, and Finish::steered can only name the whole output.
  bool soft_landing = true;
  /// How many of the prompt's last tokens are the start of the answer. The constraint holds for
  /// them and the output together. It cannot be combined with reasoning or sections.
  std::size_t prefilled = 0;
  /// Whether to fill in Output::trace. The tokens are the same, but are sampled on the host.
  bool trace = false;
};

/// Taken after the mask, and before anything in Sampling. Always finite, and zero for forced text.
struct Logprob {
  static constexpr float kFloor = -9999.0F;

  TokenId token = 0;
  float value = 0.0F;
};

struct StepLogprobs {
  Logprob chosen;
  std::vector<Logprob> top;  ///< Likeliest first. Masked tokens are left out.
  std::size_t rank = 0;      ///< Of a prompt's token, from one.
};

enum class TokenSource : std::uint8_t {
  kSampled,  ///< Drawn from the tokens that the mask allowed.
  kForced,   ///< The constraint left one way forward, so the model was not asked.
  kSteered,  ///< The token budget chose it. Only Finish::steered says whether a value changed.
};

struct TokenTrace {
  TokenSource source = TokenSource::kSampled;
  /// The model's likeliest token, if the mask ruled it out. Its value is from before the mask.
  std::optional<Logprob> preferred;
};

enum class FinishReason : std::uint8_t { kEndToken, kStopToken, kStopString, kLength };

struct Finish {
  FinishReason reason = FinishReason::kEndToken;
  TokenId token = 0;            ///< The last token sampled.
  std::string stop;             ///< The string that fired, for kStopString.
  bool budget_steered = false;  ///< Whether the budget changed a value, or ended the thinking.
  /// The JSON pointers of the values that the budget cut short, chose or left out. They point into
  /// the answer, or into the last section. "" also stands for a regex, a choice, a structural tag
  /// or a lost section.
  std::vector<std::string> steered;
  bool steered_sections = false;  ///< Whether the budget changed a section, or left one out.
};

/// A whole output, or the next piece of one.
struct Output {
  /// Adds the piece that follows this one.
  void append(Output piece);

  std::string text;                    ///< Valid UTF-8, also in a piece.
  std::size_t tokens = 0;              ///< How many were generated, the end token included.
  std::vector<StepLogprobs> logprobs;  ///< One for each token but the end token, if asked for.
  std::optional<Finish> finish;        ///< Set on the last piece.

  std::string reasoning;
  std::vector<SectionText> sections;
  std::vector<StepLogprobs> prompt_logprobs;  ///< All in the first piece, if asked for.

  std::size_t reasoning_tokens = 0;  ///< Among `tokens`, with the markers.
  std::size_t forced_tokens = 0;     ///< Among `tokens`: those that were not sampled.
  std::size_t cached_tokens = 0;     ///< Of the prompt: those that the model did not read again.
  std::vector<TokenId> token_ids;    ///< One for each of `tokens`.
  std::vector<TokenTrace> trace;     ///< Likewise, if asked for.
};

/// A histogram of durations.
struct Latencies {
  /// In seconds. The last count is of what exceeds them all.
  static constexpr std::array kBounds{1e-6, 1e-5, 1e-4, 1e-3, 1e-2, 1e-1, 1.0, 10.0};

  void add(std::chrono::duration<double> time);

  std::array<std::uint64_t, kBounds.size() + 1> counts{};
  double seconds = 0;
};

/// All but the first two count from the Generator's creation.
struct GeneratorStats {
  std::size_t waiting = 0;
  std::size_t running = 0;
  std::uint64_t prompt_tokens = 0;
  std::uint64_t cached_tokens = 0;
  std::uint64_t output_tokens = 0;
  std::uint64_t forced_tokens = 0;
  std::uint64_t budget_steered = 0;
  Latencies masks;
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

  /// Queues them all at once, or none. A prompt that they share is read only once.
  std::vector<Generation> start_all(std::vector<GenerationRequest> requests);

  GeneratorStats stats() const;

 private:
  std::unique_ptr<generation::Scheduler> scheduler_;
};

}  // namespace maskwright
