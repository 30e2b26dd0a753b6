#include <optional>

#include "server/base/api_error.h"
#include "server/exchange.h"
#include "tests/fuzz/targets.h"
#include "tests/server/scripted_chat_model.h"

namespace maskwright::fuzz {
namespace {

constexpr std::size_t kMostGenerations = 4;
constexpr std::size_t kMostTokens = 40;
constexpr std::chrono::milliseconds kPatience(1000);

void require_json(std::string_view text) try {
  const grammar::JsonDocument parsed(text);
} catch (const Error& error) {
  require(false, std::string(text) + " is " + error.what());
}

void require_events(std::string_view events) {
  constexpr std::string_view kData = "data: ";
  while (!events.empty()) {
    const std::string_view line = events.substr(0, events.find('\n'));
    if (line.starts_with(kData) && line != "data: [DONE]") require_json(line.substr(kData.size()));
    events.remove_prefix(std::min(line.size() + 1, events.size()));
  }
}

void answer(const server::Route& route, std::string_view body) {
  server::ApiRequest asked = route.read(server::Field(server::parse_json(body, "it").root()), {});
  server::ChatRequest& chat = asked.chat;
  if (chat.samples * std::max<std::size_t>(chat.raw_prompts.size(), 1) > kMostGenerations) return;
  chat.generation.max_tokens = std::min(chat.generation.max_tokens, kMostTokens);
  const bool streams = asked.reply.stream;

  testing::ScriptedModel model(testing::babbles());
  model.has_tokenizer = true;
  server::ChatService service(std::make_unique<testing::ScriptedChatModel>(model));
  server::Exchange exchange(service, "name", route, std::move(asked));
  if (streams) require_events(exchange.reply().opening());
  while (!exchange.is_finished()) {
    if (streams) {
      require_events(exchange.poll_events(kPatience));
    } else if (const std::optional<std::string> reply = exchange.poll(kPatience)) {
      require_json(*reply);
    }
  }
}

}  // namespace

void request(std::string_view body) {
  for (const server::Route& route : server::kRoutes) {
    try {
      answer(route, body);
    } catch (const Error&) {
      const server::Problem problem = server::diagnose(std::current_exception());
      require(problem.status == server::Status::kBadRequest, "not a 400: " + problem.message);
      require_json(server::error_body(problem));
    }
  }
}

}  // namespace maskwright::fuzz
