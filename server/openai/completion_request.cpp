// POST /v1/completions
#include <algorithm>

#include "server/protocol/common_fields.h"
#include "server/protocol/constraint_fields.h"
#include "server/protocol/requests.h"
#include "server/protocol/unsupported_fields.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

/// OpenAI's default, which would cut nearly every document short.
constexpr std::size_t kFreeTextTokens = 16;

RawPrompt read_prompt(const Field& field) {
  return field.is(Kind::kString) ? RawPrompt(field.string()) : RawPrompt(read_tokens(field));
}

std::vector<RawPrompt> read_prompts(const Field& field) {
  if (!field.is(Kind::kArray)) {
    return {field.string()};
  }
  const std::vector<Field> items = field.items();
  if (items.empty()) {
    field.fail("must not be empty");
  }
  if (items.front().is(Kind::kNumber)) {
    return {read_prompt(field)};
  }
  std::vector<RawPrompt> prompts(items.size());
  std::ranges::transform(items, prompts.begin(), read_prompt);
  return prompts;
}

}  // namespace

ApiRequest read_completion_request(const Field& body, const RequestDefaults& defaults) {
  refuse_unsupported_fields(body,
                            {"add_special_tokens", "best_of", "echo", "n", "prompt_logprobs"});
  ApiRequest request = read_common_fields(body, defaults);
  ChatRequest& chat = request.chat;
  GenerationRequest& generation = chat.generation;
  refuse_conflicts_with_tag(body, chat);
  chat.prompt_field = "prompt";
  chat.raw_prompts = read_prompts(body["prompt"]);
  chat.add_start_token = body["add_special_tokens"].boolean_or(true);
  chat.show_schema = false;
  if (const Field field = body["logprobs"]) {
    generation.top_logprobs = field.count(0, limits::kTopLogprobs);
  }
  read_choices(body, request);
  if (chat.raw_prompts.size() * chat.samples > limits::kGenerations) {
    body["prompt"].fail(
        "asks for more than " + std::to_string(limits::kGenerations) + " completions",
        ErrorCode::kLimit);
  }
  request.reply.echo = body["echo"].boolean_or(false);
  if (request.reply.echo && request.reply.logprobs) {
    generation.prompt_logprobs = std::max(generation.prompt_logprobs, generation.top_logprobs);
  }

  // Zero asks only for the prompt, as a client that scores text does.
  const bool has_prompt = request.reply.echo || request.reply.prompt_logprobs;
  if (std::holds_alternative<FreeText>(chat.format)) {
    generation.max_tokens = kFreeTextTokens;
  }
  read_max_tokens({body["n_predict"], body["max_tokens"]}, chat, has_prompt ? 0 : 1);
  if (generation.max_tokens == 0) {
    request.reply.prompt_only = true;
    generation.max_tokens = 1;
  }
  return request;
}

}  // namespace maskwright::server
