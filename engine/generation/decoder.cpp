#include "engine/generation/decoder.h"

#include <algorithm>
#include <string>
#include <utility>

namespace maskwright::generation {
namespace {

// Each stop costs time at every step, on the thread that all requests share.
constexpr std::size_t kMaxStops = 1024;

void check_token(const Vocabulary& vocabulary, const std::string& field, TokenId token) {
  if (token < 0 || static_cast<std::size_t>(token) >= vocabulary.size()) {
    throw Error(ErrorCode::kInvalid, field + " holds token " + std::to_string(token) +
                                         ", but the model's tokens run from 0 to " +
                                         std::to_string(vocabulary.size() - 1));
  }
}

void check(const GenerationRequest& request, const Vocabulary& vocabulary) {
  if (request.prompt.empty()) {
    throw Error(ErrorCode::kInvalid, "the prompt is empty");
  }
  if (request.max_tokens == 0) {
    throw Error(ErrorCode::kInvalid, "max_tokens must be at least 1");
  }
  if (std::max(request.stop.size(), request.stop_token_ids.size()) > kMaxStops) {
    throw Error(ErrorCode::kLimit,
                "stop and stop_token_ids may each hold at most " + std::to_string(kMaxStops));
  }
  for (const TokenId token : request.prompt) {
    check_token(vocabulary, "the prompt", token);
  }
  for (const TokenId token : request.stop_token_ids) {
    check_token(vocabulary, "stop_token_ids", token);
  }
  for (const auto& [token, bias] : request.sampling.logit_bias) {
    check_token(vocabulary, "logit_bias", token);
  }
}

/// Checks the request, and returns how many tokens it may generate.
std::size_t budget_for(const GenerationRequest& request, const Vocabulary& vocabulary,
                       std::size_t context) {
  check(request, vocabulary);
  const std::string usage = "the prompt takes " + std::to_string(request.prompt.size()) +
                            " tokens, and the context holds " + std::to_string(context);
  if (request.prompt.size() >= context) {
    throw Error(ErrorCode::kLimit, "there is no room for a reply: " + usage);
  }
  const std::size_t budget = std::min(request.max_tokens, context - request.prompt.size());
  if (request.constraint && request.on_limit == OnLimit::kClose) {
    if (const std::size_t needed = request.constraint->min_tokens(); budget < needed) {
      const std::string cause = request.max_tokens < needed
                                    ? "max_tokens is " + std::to_string(request.max_tokens)
                                    : usage;
      throw ConstraintError(
          ErrorCode::kBudget, "",
          "a valid output needs at least " + std::to_string(needed) + " tokens, but " + cause);
    }
  }
  return budget;
}

}  // namespace

Decoder::Decoder(const ModelTokens& model_tokens, std::size_t context, GenerationRequest request)
    : model_tokens_(&model_tokens),
      max_length_(request.prompt.size() + budget_for(request, model_tokens.vocabulary, context)),
      guide_(model_tokens, request, max_length_ - request.prompt.size()),
      sampler_(std::move(request.sampling), request.top_logprobs),
      stops_(std::move(request.stop)),
      tokens_(std::move(request.prompt)) {}

kernels::RowPlan Decoder::plan() {
  guide_.update_mask();
  return {&guide_.mask(), needs_host() ? std::nullopt : std::optional(sampler_.draw(step_))};
}

Output Decoder::advance(std::span<const float> logits, HostRow& row) {
  return take(sampler_.sample(logits, guide_.mask(), step_, row));
}

Output Decoder::take(Pick pick) {
  const TokenId token = pick.token;
  // Whatever sampled it, nothing gets past the mask.
  if (token < 0 || !guide_.mask().allows(token)) {
    throw Error(ErrorCode::kIo, "the mask does not allow sampled token " + std::to_string(token));
  }
  tokens_.push_back(token);
  ++step_;

  Output piece;
  piece.tokens = 1;
  std::optional<FinishReason> reason = guide_.accept(token);
  std::optional<std::string> stop;
  if (!reason) {
    if (pick.logprobs) {
      piece.logprobs.push_back(std::move(*pick.logprobs));
    }
    stop = stops_.push(characters_.push(model_tokens_->vocabulary.bytes(token)),
                       [this](std::size_t length) { return guide_.may_end_after(length); });
    if (stop) {
      reason = FinishReason::kStopString;
    } else if (tokens_.size() == max_length_) {
      reason = FinishReason::kLength;
    }
  }
  if (reason) {
    piece.text = stops_.take_all();
    piece.finish = Finish{*reason, token, stop.value_or(""), guide_.budget_steered()};
  } else {
    piece.text = stops_.take_settled();
  }
  return piece;
}

}  // namespace maskwright::generation
