// What needs a scripted model. The rest of the protocol is tested from outside, in tests/e2e.
#include "server/http/http_server.h"

#include <gmock/gmock.h>
#include <httplib.h>

#include <future>
#include <nlohmann/json.hpp>

#include "tests/server/scripted_chat_model.h"

namespace maskwright::testing {
namespace {

using nlohmann::json;
using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::Not;

constexpr std::size_t kEndless = 1'000'000'000;
constexpr const char* kRoute = "/v1/chat/completions";

std::string body(json fields) {
  fields.emplace("messages", json::parse(R"([{"role": "user", "content": "hi"}])"));
  fields.emplace("temperature", 0);
  return fields.dump();
}

/// A server with a single slot, in which a request can run for ever.
struct Served {
  explicit Served(Script script) : model(std::move(script), {1, 4096, kEndless, kEndless}) {
    server->serve(std::make_unique<ScriptedChatModel>(model));
  }

  httplib::Client client() const { return httplib::Client(url); }

  httplib::Response post(const json& fields) const {
    return client().Post(kRoute, body(fields), "application/json").value();
  }

  std::string last_prompt() const {
    std::string text;
    for (const ScriptedModel::Pass& pass : model.passes()) {
      if (pass.front().position == 0) {
        text.clear();
        for (const BatchToken& entry : pass) {
          text += model.vocabulary().bytes(entry.token);
        }
      }
    }
    return text;
  }

  ScriptedModel model;
  std::optional<server::HttpServer> server{
      std::in_place, server::ServerOptions{.port = 0, .parallel = 1, .max_queue = 1}};
  std::string url = server->url();
};

json schema_format(const std::string& schema) {
  return {{"type", "json_schema"},
          {"json_schema", {{"name", "x"}, {"schema", json::parse(schema)}}}};
}

TEST(HttpServer, AnswersUnavailableUntilTheModelIsReady) {
  ScriptedModel model(babbles());
  server::HttpServer server({.port = 0});
  httplib::Client client(server.url());
  EXPECT_EQ(client.Get("/health")->status, 503);
  const auto early = client.Post(kRoute, body(json::object()), "application/json");
  EXPECT_EQ(json::parse(early->body)["error"]["code"], "model_not_ready");
  server.serve(std::make_unique<ScriptedChatModel>(model));
  EXPECT_EQ(client.Get("/health")->status, 200);
  EXPECT_EQ(json::parse(client.Get("/v1/models/org/scripted")->body)["id"], "org/scripted");
}

TEST(HttpServer, AClientThatLeavesAStreamFreesItsSlot) {
  // The second model writes no text, so no failed write can reveal the disconnect.
  for (const std::string_view spelling : {std::string_view("x"), kAside}) {
    const Served served(prefers({spelling}));
    served.client().Post(kRoute, {}, body({{"stream", true}, {"max_tokens", kEndless / 2}}),
                         "application/json", [&](const char*, std::size_t) {
                           served.model.wait_for_passes(2);
                           return false;
                         });
    EXPECT_EQ(served.post({{"max_tokens", 1}}).status, 200);
  }
}

TEST(HttpServer, AClientThatStopsWaitingFreesItsSlot) {
  const Served served(prefers({"x"}));
  httplib::Client client = served.client();
  auto abandoned = std::async(std::launch::async, [&] {
    return client.Post(kRoute, body({{"max_tokens", kEndless / 2}}), "application/json");
  });
  served.model.wait_for_passes(2);
  client.stop();
  EXPECT_FALSE(abandoned.get());
  EXPECT_EQ(served.post({{"max_tokens", 1}}).status, 200);
}

TEST(HttpServer, ShuttingDownEndsARequestInProgressWithAnError) {
  Served served(prefers({"x"}));
  auto reply =
      std::async(std::launch::async, [&] { return served.post({{"max_tokens", kEndless / 2}}); });
  served.model.wait_for_passes(2);
  served.server.reset();
  EXPECT_EQ(reply.get().status, 503);
}

TEST(HttpServer, AFullQueueIsA429AndDrainingFinishesWhatWasLetIn) {
  Served served(says({"hello"}));
  served.model.pause();
  const auto post = [&] { return served.post(json::object()); };
  std::array replies{std::async(std::launch::async, post), std::async(std::launch::async, post)};
  const auto metrics = [&] { return served.client().Get("/metrics")->body; };
  served.model.wait_for_passes(1);
  while (metrics().find("\nmaskwright_requests_waiting 1") == std::string::npos) {
    std::this_thread::yield();
  }
  const httplib::Response refused = post();
  EXPECT_EQ(refused.status, 429);
  EXPECT_EQ(refused.get_header_value("Retry-After"), "1");
  EXPECT_THAT(metrics(), HasSubstr("\nmaskwright_requests_running 1"));

  EXPECT_FALSE(served.server->drain(std::chrono::milliseconds(0)));
  EXPECT_EQ(post().status, 503);
  EXPECT_EQ(served.client().Get("/health")->status, 503);
  served.model.resume();
  EXPECT_TRUE(served.server->drain(std::chrono::minutes(1)));
  for (auto& reply : replies) {
    EXPECT_THAT(reply.get().body, HasSubstr("hello"));
  }
}

TEST(HttpServer, ARequestNeedsAPlaceForEachChoice) {
  Served served(says({"hello"}));
  EXPECT_EQ(served.post({{"n", 2}}).status, 200);
  const httplib::Response too_many = served.post({{"n", 3}});
  EXPECT_EQ(too_many.status, 400);
  EXPECT_THAT(too_many.body, HasSubstr("--max-queue"));

  served.model.pause();
  const std::size_t passes = served.model.passes().size();
  auto first = std::async(std::launch::async, [&] { return served.post(json::object()); });
  served.model.wait_for_passes(passes + 1);
  EXPECT_EQ(served.post({{"n", 2}}).status, 429);
  served.model.resume();
  EXPECT_EQ(first.get().status, 200);
}

TEST(HttpServer, AFailedModelIsAServerErrorAlsoInMidStream) {
  const Served served([](const Context& context, std::span<float> logits) {
    if (context.output.size() == 2) {
      throw Error(ErrorCode::kIo, "the device failed");
    }
    prefers({"x"})(context, logits);
  });
  const httplib::Response plain = served.post(json::object());
  EXPECT_EQ(plain.status, 500);
  EXPECT_EQ(json::parse(plain.body), json::parse(R"({"error": {"message": "the device failed",
      "type": "server_error", "param": null, "code": "io"}})"));
  EXPECT_THAT(served.post({{"stream", true}}).body,
              EndsWith("data: " + plain.body + "\n\ndata: [DONE]\n\n"));
  EXPECT_THAT(served.client()
                  .Post("/v1/responses", R"({"input": "hi", "stream": true, "temperature": 0})", "")
                  ->body,
              HasSubstr("event: error\ndata: {\"message\":\"the device failed\""));
  EXPECT_EQ(served.post({{"max_tokens", 2}}).status, 200);
}

TEST(HttpServer, TheModelIsShownTheSchemaUnlessTheRequestSaysNot) {
  const Served served(prefers({"true"}));
  json fields = {{"response_format",
                  schema_format(R"({"type": "boolean", "description": "Is it raining?"})")}};
  const json shown = json::parse(served.post(fields).body);
  EXPECT_THAT(served.last_prompt(), HasSubstr("Is it raining?"));
  EXPECT_EQ(shown["usage"]["prompt_tokens"], served.last_prompt().size() + 1);

  fields["show_schema"] = false;
  const json hidden = json::parse(served.post(fields).body);
  EXPECT_EQ(served.last_prompt(), "[user]hi");
  EXPECT_EQ(hidden["choices"][0]["message"]["content"], "true");
}

TEST(HttpServer, LogprobsGiveEachTokensOwnBytes) {
  const Served served(says({"x\xE2", "\x82\xAC", kAside}));
  const std::string reply = served.post({{"logprobs", true}}).body;
  EXPECT_THAT(reply, Not(HasSubstr("\uFFFD")));
  const json choice = json::parse(reply)["choices"][0];
  EXPECT_EQ(choice["message"]["content"], "x€");
  const json& content = choice["logprobs"]["content"];
  ASSERT_EQ(content.size(), 3);
  EXPECT_EQ(content[0]["token"], R"(bytes:\x78\xe2)");
  EXPECT_EQ(content[0]["bytes"], json({0x78, 0xE2}));
  EXPECT_EQ(content[2]["token"], kAside);
  EXPECT_EQ(content[2]["bytes"], nullptr);
}

TEST(HttpServer, StopReasonNamesTheStringOrTheToken) {
  const Served served(says({"hello", " world"}));
  const auto stop_reason = [&](const json& fields) {
    return json::parse(served.post(fields).body)["choices"][0].at("stop_reason");
  };
  EXPECT_EQ(stop_reason(json::object()), nullptr);
  EXPECT_EQ(stop_reason({{"stop", "wor"}}), "wor");
  EXPECT_EQ(stop_reason({{"stop_token_ids", {token(" world")}}}), token(" world"));
}

}  // namespace
}  // namespace maskwright::testing
