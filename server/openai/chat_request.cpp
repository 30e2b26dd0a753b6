// POST /v1/chat/completions
#include "server/openai/tool_fields.h"
#include "server/protocol/common_fields.h"
#include "server/protocol/constraint_fields.h"
#include "server/protocol/messages.h"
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

void add_message(const Field& field, ChatRequest& request) {
  if (field["role"].string() == "tool") {
    add_tool_result(field["content"], field["tool_call_id"].string_or(""), request);
    return;
  }
  if (const Field call = field["function_call"]) {
    call.fail("is not supported: use tool_calls", ErrorCode::kUnsupported);
  }
  ChatMessage message{.role = read_role(field["role"])};
  if (message.role != "assistant") {
    message.content = read_text(field["content"]);
  } else if (field["content"]) {
    read_content(field["content"], message);
  }
  append_line(message.content, field["refusal"].string_or(""));
  for (const Field& call : field["tool_calls"].items_if_any()) {
    message.tool_calls.push_back(read_call(call));
  }
  message.reasoning =
      field["reasoning"].string_or(field["reasoning_content"].string_or(message.reasoning));
  request.conversation.messages.push_back(std::move(message));
}

void read_messages(const Field& body, ChatRequest& request) {
  const std::vector<Field> messages = body["messages"].items();
  if (messages.empty()) {
    body["messages"].fail("must not be empty");
  }
  for (const Field& message : messages) {
    add_message(message, request);
  }
  // Mistral's and DeepSeek's mark of a prefill, and Moonshot's.
  for (const Field& mark : {messages.back()["prefix"], messages.back()["partial"]}) {
    if (mark.is(Field::Kind::kTrue) && !request.prefill) continue_last_message(mark, request);
  }
  read_continuation(body, request);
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
  refuse_unsupported_fields(
      body, {"add_generation_prompt", "best_of", "chat_template_kwargs", "continue_final_message",
             "messages", "n", "prompt_logprobs", "reasoning_effort", "return_trace", "tool_choice",
             "tools", "web_search_options"});
  ApiRequest request = read_common_fields(body, defaults);
  ChatRequest& chat = request.chat;
  read_messages(body, chat);
  if (const Field search = body["web_search_options"]) {
    leave_out(search, "this server cannot search the web", chat);
  }
  read_tools(body, chat);
  refuse_conflicts_with_tag(body, chat);
  read_template_variables(body, body["reasoning_effort"], chat);
  read_max_tokens({body["n_predict"], body["max_tokens"], body["max_completion_tokens"]}, chat);
  chat.generation.top_logprobs = read_logprobs(body);
  chat.generation.trace = request.reply.trace = body["return_trace"].boolean_or(false);
  read_choices(body, request);
  return request;
}

}  // namespace maskwright::server
