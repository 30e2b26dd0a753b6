#include "engine/generation/decoder.h"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/generation/forced_text.h"
#include "engine/generation/prefix_cache.h"

namespace maskwright::generation {
namespace {

// Each stop costs time at every step, on the thread that all requests share.
constexpr std::size_t kMaxStops = 1024;
constexpr std::size_t kMaxStopBytes = 65'536;

void check_token(const Vocabulary& vocabulary, const std::string& field, TokenId token) {
  if (token < 0 || static_cast<std::size_t>(token) >= vocabulary.size()) {
    throw Error(ErrorCode::kInvalid, field + " holds token " + std::to_string(token) +
                                         ", but the model's tokens run from 0 to " +
                                         std::to_string(vocabulary.size() - 1));
  }
}

void check_tokens(const Vocabulary& vocabulary, const std::string& field,
                  std::span<const TokenId> tokens) {
  for (const TokenId token : tokens) {
    check_token(vocabulary, field, token);
  }
}

void check_sizes(const GenerationRequest& request, const Vocabulary& vocabulary) {
  if (std::max(request.stop.size(), request.stop_token_ids.size()) > kMaxStops) {
    throw Error(ErrorCode::kLimit,
                "stop and stop_token_ids may each hold at most " + std::to_string(kMaxStops));
  }
  std::size_t stop_bytes = 0;
  for (const std::string& stop : request.stop) {
    stop_bytes += stop.size();
  }
  if (stop_bytes > kMaxStopBytes) {
    throw Error(ErrorCode::kLimit,
                "stop may hold at most " + std::to_string(kMaxStopBytes) + " bytes in all");
  }
  if (std::max(request.banned_tokens.size(), request.allowed_tokens.size()) > vocabulary.size()) {
    throw Error(ErrorCode::kLimit, "a list of banned or allowed tokens may hold at most the " +
                                       std::to_string(vocabulary.size()) + " that the model has");
  }
}

void check(const GenerationRequest& request, const Vocabulary& vocabulary) {
  if (request.prompt.empty()) {
    throw Error(ErrorCode::kInvalid, "the prompt is empty");
  }
  if (request.max_tokens == 0) {
    throw Error(ErrorCode::kInvalid, "max_tokens must be at least 1");
  }
  if (request.prefilled > request.prompt.size()) {
    throw Error(ErrorCode::kInvalid, "prefilled is more than the prompt's tokens");
  }
  check_sizes(request, vocabulary);
  check_tokens(vocabulary, "the prompt", request.prompt);
  check_tokens(vocabulary, "stop_token_ids", request.stop_token_ids);
  check_tokens(vocabulary, "the list of banned tokens", request.banned_tokens);
  check_tokens(vocabulary, "the list of allowed tokens", request.allowed_tokens);
  for (const auto& [token, bias] : request.sampling.logit_bias) {
    check_token(vocabulary, "logit_bias", token);
  }
}

std::string describe_usage(const GenerationRequest& request, std::size_t context) {
  return "the prompt takes " + std::to_string(request.prompt.size()) +
         " tokens, and the context holds " + std::to_string(context);
}

/// Checks the request, and returns how many tokens it may generate.
std::size_t budget_for(const GenerationRequest& request, const Vocabulary& vocabulary,
                       std::size_t context) {
  check(request, vocabulary);
  if (request.prompt.size() >= context) {
    throw Error(ErrorCode::kLimit,
                "there is no room for a reply: " + describe_usage(request, context));
  }
  return std::min(request.max_tokens, context - request.prompt.size());
}

Guide make_guide(const ModelTokens& tokens, const GenerationRequest& request, std::size_t budget,
                 std::size_t context) {
  Guide guide(tokens, request, budget);
  if (const std::optional<std::size_t> needed = guide.budget_needed()) {
    const std::string cause = request.max_tokens < *needed
                                  ? "max_tokens is " + std::to_string(request.max_tokens)
                                  : describe_usage(request, context);
    throw ConstraintError(ErrorCode::kBudget, "",
                          "the guarantee of a valid output needs at least " +
                              std::to_string(*needed) + " tokens, but " + cause);
  }
  return guide;
}

}  // namespace

Decoder::Decoder(const ModelTokens& model_tokens, std::size_t context, GenerationRequest request)
    : model_tokens_(&model_tokens),
      prefilled_(request.prefilled),
      budget_(prefilled_ + budget_for(request, model_tokens.vocabulary(), context)),
      guide_(make_guide(model_tokens, request, budget_, context)),
      sampler_(request.sampling, request.top_logprobs, request.prompt),
      fresh_transcriber_(model_tokens.vocabulary(), request),
      transcriber_(fresh_transcriber_),
      tokens_(std::move(request.prompt)),
      prompt_size_(tokens_.size()),
      unchanged_(prompt_size_),
      prompt_logprobs_(request.prompt_logprobs),
      on_limit_(request.on_limit),
      reuses_cache_(request.reuse_cache.value_or(!request.sampling.seed)) {
  if (on_limit_ != OnLimit::kTruncate && request.soft_landing) {
    landing_.emplace(budget_, prefilled_ + context - prompt_size_, prefilled_);
  } else {
    guide_.impose_budget();
  }
  if (request.trace) tracer_.emplace(model_tokens);
}

std::size_t Decoder::take_unchanged() { return std::exchange(unchanged_, tokens_.size()); }

Output Decoder::score(std::span<const float> logits, const kernels::Recipe& mask, HostRow& row) {
  return {.prompt_logprobs = {
              generation::score(logits, mask, tokens_[++scored_], *prompt_logprobs_, row)}};
}

kernels::RowPlan Decoder::plan() {
  return tracer_ ? tracer_->plan(guide_) : sampler_.plan(guide_.mask(), output().size());
}

Output Decoder::advance(const kernels::Choice& choice, const kernels::TopLogprobs& top) {
  take(sampler_.pick(choice, top), false, {});
  return release();
}

Output Decoder::advance(std::span<const float> logits, HostRow& row) {
  const TokenTrace trace = tracer_ ? tracer_->of_sampled(logits, guide_, row) : TokenTrace();
  take(sampler_.sample(logits, guide_.mask(), output().size(), row), false, trace);
  return release();
}

Output Decoder::proceed() {
  if (is_scoring()) {
    return {};
  }
  take_forced();
  while (const auto revision = landing_ ? landing_->revise(guide_) : std::nullopt) {
    apply(*revision);
    take_forced();
  }
  return release();
}

void Decoder::take_forced() {
  const std::string forced = is_full() ? "" : guide_.forced_bytes();
  std::string_view rest = forced;
  for (const TokenId token :
       forced.empty() ? std::vector<TokenId>() : tokenize_after(*model_tokens_, tokens_, forced)) {
    // The budget or a ban can rule out the tokenizer's choice.
    if (is_full() || !guide_.mask().allows(token) ||
        may_reach_past(*model_tokens_, guide_.mask(), rest)) {
      break;
    }
    take(sampler_.certain(token), true, Tracer::of_forced_text(guide_));
    rest.remove_prefix(model_tokens_->vocabulary().bytes(token).size());
  }
  if (const std::optional<TokenId> end = is_full() ? std::nullopt : guide_.forced_end()) {
    take(sampler_.certain(*end), true, tracer_ ? Tracer::of_forced_end(guide_) : TokenTrace());
  }
}

void Decoder::take(Pick pick, bool is_forced, const TokenTrace& trace) {
  const TokenId token = pick.token;
  // Whatever sampled it, nothing gets past the mask.
  if (token < 0 || !guide_.mask().allows(token)) {
    throw Error(ErrorCode::kInternal,
                "the mask does not allow sampled token " + std::to_string(token));
  }
  tokens_.push_back(token);
  sampler_.note(token);

  Output piece = transcriber_.take(token, guide_, output().size() == budget_);
  has_ended_ = piece.finish.has_value();
  const bool is_stop_token = has_ended_ && piece.finish->reason == FinishReason::kStopToken;
  if (pick.logprobs && !is_stop_token && !model_tokens_->is_end(token)) {
    piece.logprobs.push_back(std::move(*pick.logprobs));
  }
  piece.forced_tokens = is_forced ? 1 : 0;
  piece.token_ids = {token};
  if (tracer_) piece.trace = {trace};
  if (landing_) {
    landing_->hold(std::move(piece), guide_);
  } else {
    unsent_.append(std::move(piece));
  }
}

void Decoder::apply(const Revision& revision) {
  if (!revision.last_tokens) {
    take_back(revision.kept);
    guide_.dictate(revision.dictated);
    return;
  }
  // Tokens that stay the same keep their log-probabilities, and their place in the model's cache.
  const std::span<const TokenId> tokens = *revision.last_tokens;
  const std::size_t same = common_prefix(output().subspan(revision.kept), tokens);
  take_back(revision.kept + same);
  for (const TokenId token : tokens.subspan(same)) {
    if (is_full() || !guide_.mask().allows(token)) {
      break;
    }
    take(sampler_.certain(token), true, {TokenSource::kSteered});
  }
  take_back(landing_->last_affordable());
  guide_.impose_budget();
  landing_->stop_holding();
}

/// A transcriber cannot go back, so the tokens that are kept are read again.
void Decoder::take_back(std::size_t kept) {
  if (kept == output().size()) {
    return;
  }
  sampler_.forget(output().subspan(kept));
  tokens_.resize(prompt_size_ - prefilled_ + kept);
  unchanged_ = std::min(unchanged_, tokens_.size());
  landing_->take_back(kept);
  has_ended_ = false;
  guide_.restart();
  transcriber_ = fresh_transcriber_;
  for (const TokenId token : output().subspan(prefilled_)) {
    transcriber_.take(token, guide_, false);
  }
}

Output Decoder::release() {
  Output piece = landing_ ? landing_->release() : std::exchange(unsent_, {});
  if (piece.finish) {
    report_steering(*piece.finish);
  }
  return piece;
}

void Decoder::report_steering(Finish& finish) {
  if (landing_) {
    landing_->report(guide_, finish);
  } else if (guide_.was_answer_masked()) {
    // With no draft to compare, a masked token may have changed anything.
    finish.steered = {""};
    finish.steered_sections = guide_.has_section();
  }
  finish.budget_steered = !finish.steered.empty() || guide_.was_thinking_cut();
  if (on_limit_ == OnLimit::kReport && !finish.steered.empty()) {
    finish.reason = FinishReason::kLength;
  }
}

}  // namespace maskwright::generation
