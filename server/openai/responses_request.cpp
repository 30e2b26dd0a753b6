// POST /v1/responses, without stored state.
#include "server/openai/tool_fields.h"
#include "server/protocol/common_fields.h"
#include "server/protocol/constraint_fields.h"
#include "server/protocol/requests.h"
#include "server/protocol/unsupported_fields.h"
#include "server/service/custom_tools.h"

namespace maskwright::server {
namespace {

using Messages = std::vector<ChatMessage>;

/// A turn of the assistant is a run of items: its reasoning, its message and its calls.
ChatMessage& assistant_turn(Messages& messages) {
  if (messages.empty() || messages.back().role != "assistant") {
    messages.push_back({.role = "assistant"});
  }
  return messages.back();
}

void read_item(const Field& item, Messages& messages) {
  const std::string type = item["type"].string_or("message");
  if (type == "function_call") {
    assistant_turn(messages).tool_calls.push_back(
        {item["call_id"].string(), item["name"].string(), item["arguments"].string()});
  } else if (type == "custom_tool_call") {
    assistant_turn(messages).tool_calls.push_back({item["call_id"].string(), item["name"].string(),
                                                   arguments_with_input(item["input"].string())});
  } else if (type == "function_call_output" || type == "custom_tool_call_output") {
    messages.push_back({.role = "tool",
                        .content = read_content(item["output"]),
                        .tool_call_id = item["call_id"].string()});
  } else if (type == "reasoning") {
    assistant_turn(messages).reasoning += item["content"] ? read_content(item["content"]) : "";
  } else if (type != "message") {
    item["type"].fail(
        "must be message, reasoning, function_call, function_call_output, custom_tool_call or "
        "custom_tool_call_output",
        ErrorCode::kUnsupported);
  } else if (const std::string role = read_role(item["role"]); role == "assistant") {
    std::string& content = assistant_turn(messages).content;
    content += (content.empty() ? "" : "\n") + read_content(item["content"]);
  } else {
    messages.push_back({role, read_content(item["content"])});
  }
}

Messages read_input(const Field& body) {
  Messages messages;
  if (const Field instructions = body["instructions"]) {
    messages.push_back({"system", instructions.string()});
  }
  const Field input = body["input"];
  if (!input.is(Field::Kind::kArray)) {
    messages.push_back({"user", input.string()});
    return messages;
  }
  for (const Field& item : input.items()) {
    read_item(item, messages);
  }
  if (messages.empty()) {
    input.fail("must not be empty");
  }
  return messages;
}

void refuse_what_needs_more(const Field& body) {
  for (const Field& field :
       {body["previous_response_id"], body["conversation"], body["prompt"], body["background"]}) {
    if (field && !field.is(Field::Kind::kFalse)) {
      field.fail("is not supported: nothing is stored, so send the whole conversation as input",
                 ErrorCode::kUnsupported);
    }
  }
  const auto refuse_logprobs = [](const Field& field) {
    field.fail("is not supported: logprobs come from the other two routes",
               ErrorCode::kUnsupported);
  };
  if (const Field field = body["top_logprobs"]; field && field.count() > 0) {
    refuse_logprobs(field);
  }
  for (const Field& item : body["include"] ? body["include"].items() : std::vector<Field>()) {
    if (item.string().ends_with("logprobs")) {
      refuse_logprobs(item);
    }
  }
}

void read_text(const Field& text, ChatRequest& request) {
  for (const Field& member : text.members()) {
    if (member && member.key() == "format") {
      read_text_format(member, request);
    } else if (member && member.json() != R"("medium")") {
      member.fail("is not supported: text holds a format", ErrorCode::kUnsupported);
    }
  }
}

std::string repeated_fields(const Field& body) {
  std::string members;
  for (const char* name : {"instructions", "max_output_tokens", "metadata", "parallel_tool_calls",
                           "temperature", "text", "tool_choice", "tools", "top_p"}) {
    if (const Field field = body[name]) {
      members += ",\"" + std::string(name) + "\":" + field.json();
    }
  }
  return "{" + members.erase(0, 1) + "}";
}

}  // namespace

ApiRequest read_responses_request(const Field& body, const RequestDefaults& defaults) {
  refuse_what_needs_more(body);
  refuse_unsupported_fields(body,
                            {"chat_template_kwargs", "input", "text", "tool_choice", "tools"});
  ApiRequest request = read_common_fields(body, defaults);
  ChatRequest& chat = request.chat;
  chat.prompt_field = "input";
  chat.conversation.messages = read_input(body);
  read_tools(body, chat);
  const Field reasoning = body["reasoning"];
  read_template_variables(body, reasoning ? reasoning["effort"] : reasoning, chat);
  if (const Field text = body["text"]) {
    read_text(text, chat);
  }
  refuse_conflicts_with_tag(body, chat);
  if (const Field field = body["max_output_tokens"]) {
    chat.generation.max_tokens = field.count(1);
  }
  request.reply.repeated = repeated_fields(body);
  return request;
}

}  // namespace maskwright::server
