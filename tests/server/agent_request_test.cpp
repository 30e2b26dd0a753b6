// How agents' requests become conversations.
#include <gmock/gmock.h>

#include <string>

#include "server/exchange.h"
#include "server/protocol/lone_surrogates.h"
#include "server/service/narrow_schema.h"

namespace maskwright::server {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

ChatRequest read(decltype(Route::read) route, const std::string& body,
                 const RequestDefaults& defaults = {}) {
  return route(Field(parse_json(body, "the body").root()), defaults).chat;
}

/// As "role|reasoning|content|result's id|calls".
std::vector<std::string> turns_of(const ChatRequest& request) {
  std::vector<std::string> turns;
  for (const ChatMessage& message : request.conversation.messages) {
    std::string& turn = turns.emplace_back(message.role + "|" + message.reasoning + "|" +
                                           message.content + "|" + message.tool_call_id + "|");
    for (const ToolCall& call : message.tool_calls)
      turn += call.id + ":" + call.name + call.arguments;
  }
  return turns;
}

TEST(AgentRequest, ChatKeepsThinkingAndRefusalParts) {
  const ChatRequest request = read(read_chat_request, R"({"messages": [
      {"role": "assistant", "content": [{"type": "thinking", "thinking": "a"},
        {"type": "thinking", "thinking": [{"type": "text", "text": "b"}]},
        {"type": "reasoning", "text": "c"}, {"type": "redacted_thinking", "data": "x"},
        {"type": "text", "text": "d"}, {"type": "refusal", "refusal": "e"}]},
      {"role": "assistant", "content": null, "refusal": "f"}]})");
  EXPECT_THAT(turns_of(request), ElementsAre("assistant|a\nb\nc|d\ne||", "assistant||f||"));
  EXPECT_FALSE(request.prefill);
}

TEST(AgentRequest, ResponsesResolvesWhatItCanAndReportsTheRest) {
  RecentItems recent(1000);
  recent.add("msg_1", R"({"type": "message", "role": "assistant", "content": "kept"})");
  const ChatRequest request = read(read_responses_request, R"({"input": [
      {"role": "user", "content": "a"},
      {"type": "reasoning", "summary": [{"type": "summary_text", "text": "b"}], "content": null},
      {"type": "item_reference", "id": "msg_1"}, {"id": "msg_2"},
      {"type": "web_search_call", "id": "ws_1", "status": "completed"},
      {"type": "function_call", "call_id": "c", "namespace": "n", "name": "f", "arguments": "{}"},
      {"type": "function_call_output", "call_id": "c", "output": [{"type": "input_image"}]},
      {"type": "additional_tools", "role": "developer", "tools": [{"name": "g"}]},
      {"type": "tool_search_output", "tools": [{"name": "g", "strict": true}]}]})",
                                   {.recent_items = &recent});
  EXPECT_THAT(turns_of(request), ElementsAre("user||a||", "assistant|b|kept||c:n__f{}",
                                             "tool||(Content that is not text was left out.)|c|"));
  ASSERT_EQ(request.warnings.size(), 3);
  EXPECT_THAT(request.warnings[0].reason, HasSubstr("input[3] is left out"));
  ASSERT_EQ(request.conversation.tools.size(), 1);
  EXPECT_EQ(request.conversation.tools[0].name, "g");
}

TEST(AgentRequest, MessagesBecomeTheSameTurns) {
  const ChatRequest request = read(read_messages_request, R"({
      "system": [{"type": "text", "text": "x-anthropic-billing-header: cch=1;"},
                 {"type": "text", "text": "s", "cache_control": {"type": "ephemeral"}}],
      "messages": [
        {"role": "user", "content": "a"},
        {"role": "user", "content": [{"type": "document", "title": "T",
                                      "source": {"type": "text", "data": "b"}}]},
        {"role": "assistant", "content": [{"type": "thinking", "thinking": "c", "signature": "x"},
          {"type": "text", "text": "d"}, {"type": "tool_use", "id": "1", "name": "f", "input": {"n": 1.0}}]},
        {"role": "user", "content": [
          {"type": "tool_result", "tool_use_id": "1", "is_error": true, "content": "e"},
          {"type": "text", "text": "g"}]},
        {"role": "assistant", "content": "h"}]})");
  EXPECT_THAT(turns_of(request),
              ElementsAre("system||s||", "user||a\nT\nb||", R"(assistant|c|d||1:f{"n":1.0})",
                          "tool||Error: e|1|", "user||g||"));
  EXPECT_EQ(request.prefill->content, "h");
}

TEST(AgentRequest, TakesLlamaCppsNames) {
  const std::string start = R"({"messages": [{"role": "user", "content": "a"}], )";
  const GenerationRequest request =
      read(read_chat_request, start + R"("repeat_penalty": 1.5, "tfs_z": 0.5, "typ_p": 0.25,
           "n_predict": 7, "logit_bias": [[3, 2], [4, false]]})")
          .generation;
  const Sampling& s = request.sampling;
  EXPECT_THAT((std::vector{s.repetition_penalty, s.tfs, s.typical_p, s.logit_bias.at(3)}),
              ElementsAre(1.5, 0.5, 0.25, 2));
  EXPECT_THAT(request.banned_tokens, ElementsAre(4));
  EXPECT_EQ(request.max_tokens, 7);
  EXPECT_EQ(read(read_chat_request, start + R"("repeat_penalty": 2, "repeat_last_n": 0})")
                .generation.sampling.repetition_penalty,
            1);
}

TEST(LoneSurrogates, AreMendedInProseAndLeftInConstraints) {
  EXPECT_EQ(mend_lone_surrogates(
                R"({"input": ["\ud83c", "\uDF0A\ud83c\udf0a\ud83c\ud83c\udf0a\\ud83c"]})"),
            R"({"input": ["\ufffd", "\ufffd\ud83c\udf0a\ufffd\ud83c\udf0a\\ud83c"]})");
  EXPECT_EQ(mend_lone_surrogates(R"({"body": {"tools": [{"description": "\ud83c"}]}})"),
            R"({"body": {"tools": [{"description": "\ufffd"}]}})");
  for (const std::string json :
       {R"({"guided_choice": ["\ud83c"]})", R"("\ud83c\u)", R"(]:"\)",
        R"({"input": "a", "json_schema": {"properties": {"input": {"const": "\ud83c"}}}})",
        R"({"json_schema": {"const": {"description": "\ud83c"}}})"}) {
    EXPECT_EQ(mend_lone_surrogates(json), json);
  }
}

TEST(NarrowSchema, ForbidsTheInnermostSubschemaUnlessThatCouldWiden) {
  EXPECT_EQ(
      forbid_subschema(R"({"properties":{"a":{"maximum":1.0},"a/b":{"anyOf":[{},{"$ref":"x"}]}}})",
                       "/properties/a~1b/anyOf/1/$ref"),
      R"({"properties":{"a":{"maximum":1.0},"a/b":{"anyOf":[{},false]}}})");
  EXPECT_EQ(forbid_subschema(R"({"items":{"not":{"items":{"pattern":"("}}}})",
                             "/items/not/items/pattern"),
            R"({"items":false})");
  EXPECT_EQ(forbid_subschema(R"({"not":{"items":{"pattern":"("}}})", "/not/items/pattern"),
            std::nullopt);
  EXPECT_EQ(forbid_subschema(R"({"not":{"$ref":"#/$defs/a"},"$defs":{"a":{"pattern":"("}}})",
                             "/$defs/a/pattern"),
            std::nullopt);
}

TEST(RecentItems, DropsTheOneThatWasUsedLongestAgo) {
  RecentItems recent(4);
  recent.add("a", "11");
  recent.add("b", "22");
  EXPECT_EQ(recent.find("a"), "11");
  recent.add("c", "3");
  EXPECT_EQ(recent.find("b"), std::nullopt);
  EXPECT_EQ(recent.find("a"), "11");
}

}  // namespace
}  // namespace maskwright::server
