// POST /v1/chat/completions
#include "server/openai/tool_fields.h"
#include "server/protocol/common_fields.h"
#include "server/protocol/constraint_fields.h"
#include "server/protocol/requests.h"
#include "server/protocol/unsupported_fields.h"
#include "server/service/custom_tools.h"

namespace maskwright::server {
namespace {

ToolCall read_call(const Field& call) {
  if (const Field custom = call["custom"]; custom || call["type"].string_or("") == "custom") {
    return {call["id"].string_or(""), custom["name"].string(),
            arguments_with_input(custom["input"].string())};
  }
  const Field function = call["function"];
  const Field arguments = function["arguments"];
  return {call["id"].string_or(""), function["name"].string(),
          arguments.is(Field::Kind::kObject) ? arguments.json() : arguments.string_or("{}")};
}

ChatMessage read_message(const Field& field) {
  if (field["role"].string() == "tool") {
    return {.role = "tool",
            .content = read_content(field["content"]),
            .tool_call_id = field["tool_call_id"].string_or("")};
  }
  if (const Field call = field["function_call"]) {
    call.fail("is not supported: use tool_calls", ErrorCode::kUnsupported);
  }
  ChatMessage message{.role = read_role(field["role"])};
  if (message.role != "assistant" || field["content"]) {
    message.content = read_content(field["content"]);
  }
  if (const Field calls = field["tool_calls"]) {
    for (const Field& call : calls.items()) {
      message.tool_calls.push_back(read_call(call));
    }
  }
  message.reasoning = field["reasoning"].string_or(field["reasoning_content"].string_or(""));
  return message;
}

std::optional<std::size_t> read_logprobs(const Field& body) {
  const Field top = body["top_logprobs"];
  const std::size_t count = top ? top.count(0, limits::kTopLogprobs) : 0;
  if (body["logprobs"].boolean_or(false)) {
    return count;
  }
  if (count > 0) {
    top.fail("needs logprobs to be true");
  }
  return std::nullopt;
}

}  // namespace

ApiRequest read_chat_request(const Field& body, const RequestDefaults& defaults) {
  refuse_unsupported_fields(body, {"best_of", "chat_template_kwargs", "messages", "n",
                                   "prompt_logprobs", "reasoning_effort", "tool_choice", "tools"});
  ApiRequest request = read_common_fields(body, defaults);
  ChatRequest& chat = request.chat;
  for (const Field& message : body["messages"].items()) {
    chat.conversation.messages.push_back(read_message(message));
  }
  if (chat.conversation.messages.empty()) {
    body["messages"].fail("must not be empty");
  }
  read_tools(body, chat);
  refuse_conflicts_with_tag(body, chat);
  read_template_variables(body, body["reasoning_effort"], chat);
  // The newer name comes last, and wins.
  for (const Field& field : {body["max_tokens"], body["max_completion_tokens"]}) {
    if (field) {
      chat.generation.max_tokens = field.count(1);
    }
  }
  chat.generation.top_logprobs = read_logprobs(body);
  read_choices(body, request);
  return request;
}

}  // namespace maskwright::server
