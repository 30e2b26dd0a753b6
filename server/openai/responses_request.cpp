// POST /v1/responses, without stored responses.
#include <algorithm>
#include <iterator>

#include "server/openai/tool_fields.h"
#include "server/protocol/common_fields.h"
#include "server/protocol/constraint_fields.h"
#include "server/protocol/messages.h"
#include "server/protocol/requests.h"
#include "server/protocol/tool_list.h"
#include "server/protocol/unsupported_fields.h"
#include "server/service/custom_tools.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

class InputReader {
 public:
  /// Both must outlive this. `recent` may be null.
  InputReader(ChatRequest& request, RecentItems* recent) : request_(&request), recent_(recent) {}

  void read(const Field& input) {
    if (!input.is(Kind::kArray)) {
      request_->conversation.messages.push_back({"user", input.string()});
      return;
    }
    for (const Field& item : input.items()) {
      read_item(item);
    }
    if (request_->conversation.messages.empty()) {
      input.fail("must have a message");
    }
  }

  std::span<const Field> tools() const { return tools_; }

 private:
  /// A turn of the assistant is a run of items: its reasoning, its message and its calls.
  void read_item(const Field& item) {
    const bool is_bare_id = item["id"] && !item["role"];
    const std::string type = item["type"].string_or(is_bare_id ? "item_reference" : "message");
    if (type == "message") {
      read_message(item);
    } else if (type == "reasoning") {
      read_reasoning(item);
    } else if (type == "function_call") {
      add_call(item, item["arguments"].string());
    } else if (type == "custom_tool_call") {
      add_call(item, arguments_with_input(item["input"].string()));
    } else if (type == "function_call_output" || type == "custom_tool_call_output") {
      add_tool_result(item["output"], item["call_id"].string(), *request_);
    } else if (type == "item_reference") {
      read_reference(item);
    } else if (type == "additional_tools" || type == "tool_search_output") {
      std::ranges::move(item["tools"].items(), std::back_inserter(tools_));
    } else if (item["role"] || item["content"] || item["text"] || type.starts_with("input_")) {
      item["type"].fail(R"(must be "message" for an item that has content)",
                        ErrorCode::kUnsupported);
    } else {
      leave_out(item, "this server has no items of the type " + type, *request_);
    }
  }

  void read_message(const Field& item) {
    if (const std::string role = read_role(item["role"]); role != "assistant") {
      request_->conversation.messages.push_back({role, read_text(item["content"])});
    } else if (item["content"]) {
      read_content(item["content"], assistant_turn(*request_));
    }
  }

  void read_reasoning(const Field& item) {
    std::string text = item["content"] ? read_text(item["content"]) : "";
    if (text.empty() && item["summary"]) text = read_text(item["summary"]);
    if (!text.empty()) append_line(assistant_turn(*request_).reasoning, text);
  }

  void add_call(const Field& item, const std::string& arguments) {
    assistant_turn(*request_).tool_calls.push_back(
        {item["call_id"].string(),
         full_name(item["namespace"].string_or(""), item["name"].string()), arguments});
  }

  void read_reference(const Field& item) {
    const std::string id = item["id"].string();
    const std::optional<std::string> json = recent_ != nullptr ? recent_->find(id) : std::nullopt;
    if (!json) {
      leave_out(
          item,
          "the item that it names is not in memory; with store: false, clients send whole items",
          *request_);
      return;
    }
    referred_bytes_ += json->size();
    if (referred_bytes_ > limits::kBodyBytes) {
      item.fail("and those before it name more than a request may hold", ErrorCode::kLimit);
    }
    read_item(Field(grammar::JsonDocument(*json).root()));
  }

  ChatRequest* request_;
  RecentItems* recent_;
  std::vector<Field> tools_;
  std::size_t referred_bytes_ = 0;
};

void refuse_what_needs_more(const Field& body) {
  for (const Field& field :
       {body["previous_response_id"], body["conversation"], body["prompt"], body["background"]}) {
    if (field && !field.is(Field::Kind::kFalse)) {
      field.fail("is not supported: no response is stored, so send the whole conversation as input",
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
  for (const Field& item : body["include"].items_if_any()) {
    if (item.string().ends_with("logprobs")) {
      refuse_logprobs(item);
    }
  }
}

void read_text_options(const Field& text, ChatRequest& request) {
  for (const Field& member : text.members()) {
    if (member && member.key() == "format") {
      read_text_format(member, request);
    } else if (member && member.key() != "verbosity") {
      member.fail("is not supported: text holds a format and a verbosity", ErrorCode::kUnsupported);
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
  refuse_unsupported_fields(
      body, {"add_generation_prompt", "chat_template_kwargs", "continue_final_message", "input",
             "text", "tool_choice", "tools"});
  ApiRequest request = read_common_fields(body, defaults);
  ChatRequest& chat = request.chat;
  chat.prompt_field = "input";
  if (const Field instructions = body["instructions"]) {
    chat.conversation.messages.push_back({"system", instructions.string()});
  }
  InputReader input(chat, defaults.recent_items);
  input.read(body["input"]);
  read_continuation(body, chat);
  read_tools(body, chat, input.tools());
  const Field reasoning = body["reasoning"];
  read_template_variables(body, reasoning ? reasoning["effort"] : reasoning, chat);
  if (const Field text = body["text"]) {
    read_text_options(text, chat);
  }
  refuse_conflicts_with_tag(body, chat);
  read_max_tokens({body["n_predict"], body["max_output_tokens"]}, chat);
  request.reply.recent_items = body["store"].boolean_or(true) ? defaults.recent_items : nullptr;
  request.reply.repeated = repeated_fields(body);
  return request;
}

}  // namespace maskwright::server
