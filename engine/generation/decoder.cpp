#include "engine/generation/decoder.h"

#include <algorithm>
#include <string>
#include <utility>

#include "engine/generation/forced_text.h"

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
  auto plot = std::make_unique<const Plot>(tokens, request);
  if (request.on_limit == OnLimit::kTruncate) {
    return {std::move(plot), request, kUnlimited};
  }
  if (const std::size_t needed = plot->cost(); budget < needed) {
    const std::string cause = request.max_tokens < needed
                                  ? "max_tokens is " + std::to_string(request.max_tokens)
                                  : describe_usage(request, context);
    throw ConstraintError(ErrorCode::kBudget, "",
                          "the guarantee of a valid output needs at least " +
                              std::to_string(needed) + " tokens, but " + cause);
  }
  return {std::move(plot), request, budget};
}

}  // namespace

Decoder::Decoder(const ModelTokens& model_tokens, std::size_t context, GenerationRequest request)
    : model_tokens_(&model_tokens),
      max_length_(request.prompt.size() + budget_for(request, model_tokens.vocabulary(), context)),
      guide_(make_guide(model_tokens, request, max_length_ - request.prompt.size(), context)),
      sampler_(request.sampling, request.top_logprobs, request.prompt),
      stops_(std::move(request.stop)),
      tokens_(std::move(request.prompt)),
      prompt_logprobs_(request.prompt_logprobs),
      includes_stop_(request.include_stop),
      reuses_cache_(request.reuse_cache.value_or(!request.sampling.seed)) {}

Output Decoder::score(std::span<const float> logits, const kernels::Recipe& mask, HostRow& row) {
  return {.prompt_logprobs = {
              generation::score(logits, mask, tokens_[++scored_], *prompt_logprobs_, row)}};
}

kernels::RowPlan Decoder::plan() {
  return {&guide_.mask(), needs_host() ? std::nullopt : std::optional(sampler_.draw(step_))};
}

Output Decoder::advance(std::span<const float> logits, HostRow& row) {
  return take(sampler_.sample(logits, guide_.mask(), step_, row));
}

Output Decoder::skip_forced() {
  Output piece;
  if (is_scoring()) {
    return piece;
  }
  const std::string forced = guide_.forced_bytes();
  std::string_view rest = forced;
  for (const TokenId token :
       forced.empty() ? std::vector<TokenId>() : tokenize_after(*model_tokens_, tokens_, forced)) {
    // The budget or a ban can rule out the tokenizer's choice.
    if (piece.finish || !guide_.mask().allows(token) ||
        may_reach_past(*model_tokens_, guide_.mask(), rest)) {
      break;
    }
    piece.append(take_forced(token));
    rest.remove_prefix(model_tokens_->vocabulary().bytes(token).size());
  }
  if (const std::optional<TokenId> end = piece.finish ? std::nullopt : guide_.forced_end()) {
    piece.append(take_forced(*end));
  }
  return piece;
}

Output Decoder::take_forced(TokenId token) {
  Output piece = take(sampler_.certain(token));
  piece.forced_tokens = 1;
  return piece;
}

Output Decoder::take(Pick pick) {
  const TokenId token = pick.token;
  // Whatever sampled it, nothing gets past the mask.
  if (token < 0 || !guide_.mask().allows(token)) {
    throw Error(ErrorCode::kIo, "the mask does not allow sampled token " + std::to_string(token));
  }
  tokens_.push_back(token);
  sampler_.note(token);
  ++step_;

  Output piece{.tokens = 1, .reasoning_tokens = guide_.is_thinking() ? 1U : 0U};
  Written written;
  std::optional<FinishReason> reason = guide_.accept(token, written);
  if (!reason && pick.logprobs) {
    piece.logprobs.push_back(std::move(*pick.logprobs));
  }
  if (!reason && tokens_.size() == max_length_) {
    reason = FinishReason::kLength;
  }
  if (reason) {
    guide_.flush(written);
  }
  const std::optional<std::string> stop = write(written, piece);
  if (stop) {
    reason = FinishReason::kStopString;
  }
  // No stop string reaches across a section.
  piece.text = reason || written.section ? stops_.take_all() : stops_.take_settled();
  if (reason) {
    piece.finish = Finish{*reason, token, stop.value_or(""), guide_.budget_steered()};
  }
  // After a constrained answer, it would break the constraint.
  if (includes_stop_ && guide_.is_free()) {
    piece.text += reason == FinishReason::kStopToken
                      ? answer_.push(model_tokens_->vocabulary().bytes(token))
                      : stop.value_or("");
  }
  return piece;
}

/// Returns the stop string that fired, if any.
std::optional<std::string> Decoder::write(const Written& written, Output& piece) {
  piece.reasoning = reasoning_.push(written.reasoning);
  if (written.section) {
    piece.sections.push_back(*written.section);
    piece.sections.back().text = section_.push(written.section->text);
  }
  return stops_.push(answer_.push(written.answer),
                     [this](std::size_t length) { return guide_.may_end_after(length); });
}

}  // namespace maskwright::generation
