// A long compile ends as soon as its reply is of no use any more.
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <utility>

#include "server/service/chat_service.h"
#include "tests/server/scripted_chat_model.h"

namespace maskwright::testing {
namespace {

using server::ChatRequest;

struct ClientLeft {};

/// Its automaton doubles with each count, so a compile would run to the limit on work.
constexpr const char* kCostlySchema = R"({"type": "object", "required": ["a"], "properties": {
    "a": {"type": "string", "pattern": "^(a|b)*a(a|b){40}$"}}})";

/// The client leaves while the compile runs.
void expect_cancelled(ChatRequest request) {
  ScriptedModel model(babbles());
  server::ChatService service(std::make_unique<ScriptedChatModel>(model));
  request.conversation.messages = {{"user", "hi"}};
  int checks = 0;
  request.check_wanted = [&] {
    if (++checks == 2) throw ClientLeft();
  };
  EXPECT_THROW(service.start(request), ClientLeft);
  EXPECT_EQ(checks, 2);

  // The turn has been given back, and the cancellation is not remembered as the schema's fault.
  checks = 0;
  EXPECT_THROW(service.start(std::move(request)), ClientLeft);
}

TEST(CompileTurn, EndsTheCompileOfAnAnswer) {
  expect_cancelled({.format = server::JsonSchema{kCostlySchema}});
}

TEST(CompileTurn, EndsTheCompileOfAToolThatCouldBeLeftOut) {
  expect_cancelled({.conversation = {{}, {{.name = "t", .parameters = kCostlySchema}}},
                    .tool_sources = {{0, {.is_essential = false}}},
                    .tool_choice = {.callable = {0}}});
}

}  // namespace
}  // namespace maskwright::testing
