#include "server/chat_service.h"

#include <string>
#include <utility>

#include "server/api_error.h"
#include "server/instructions.h"

namespace maskwright::server {
namespace {

/// Clients that shorten a conversation and try again look for this error's code.
void check_fits(std::size_t prompt_tokens, std::size_t context, bool shows_schema) {
  if (prompt_tokens < context) {
    return;
  }
  throw ApiError(
      {Status::kBadRequest,
       "the prompt takes " + std::to_string(prompt_tokens) + " tokens, and the context holds " +
           std::to_string(context) +
           (shows_schema ? "; show_schema: false or --no-show-schema leaves the schema out" : ""),
       "context_length_exceeded", "messages"});
}

}  // namespace

ChatService::ChatService(std::unique_ptr<ChatModel> model)
    : model_(std::move(model)), compiler_(model_->vocabulary()), generator_(*model_) {}

Chat ChatService::start(ChatRequest request) {
  GenerationRequest& generation = request.generation;
  generation.constraint = compile(request.format);
  std::vector<Narrowing> narrowings;
  if (generation.constraint) {
    const auto found = generation.constraint->narrowings();
    narrowings.assign(found.begin(), found.end());
  }
  if (request.show_schema) {
    add_instructions(request.format, request.messages);
  }
  generation.prompt = model_->prompt(request.messages);
  const std::size_t prompt_tokens = generation.prompt.size();
  check_fits(prompt_tokens, model_->capacity().sequence_tokens,
             request.show_schema && generation.constraint);
  return {generator_.start(std::move(generation)), prompt_tokens, std::move(narrowings)};
}

std::optional<Constraint> ChatService::compile(const Format& format) const {
  struct Visitor {
    using Result = std::optional<Constraint>;

    Result operator()(const FreeText& /*format*/) const { return std::nullopt; }
    Result operator()(const AnyJsonObject& /*format*/) const {
      return compiler->json_schema(R"({"type": "object"})");
    }
    Result operator()(const JsonSchema& schema) const { return compiler->json_schema(schema.text); }
    Result operator()(const Regex& regex) const { return compiler->regex(regex.pattern); }
    Result operator()(const Choice& choice) const { return compiler->choice(choice.options); }

    const Compiler* compiler;
  };
  return std::visit(Visitor{&compiler_}, format);
}

}  // namespace maskwright::server
