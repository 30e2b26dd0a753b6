// POST /v1/messages
#include <utility>

#include "server/protocol/common_fields.h"
#include "server/protocol/constraint_fields.h"
#include "server/protocol/messages.h"
#include "server/protocol/requests.h"
#include "server/protocol/tool_list.h"
#include "server/protocol/unsupported_fields.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

/// Claude Code opens its system prompt with a line for Anthropic's billing. It changes with each
/// request, so nothing after it could come from the prompt cache.
bool is_billing_header(const Field& block) {
  const std::string text = block["text"].string_or("");
  return text.starts_with("x-anthropic-billing-header:") && text.find('\n') >= text.size() - 1;
}

void read_system(const Field& system, ChatRequest& request) {
  ChatMessage message{.role = "system"};
  if (system.is(Kind::kArray)) {
    for (const Field& block : system.items()) {
      if (!is_billing_header(block)) read_part(block, message);
    }
  } else {
    message.content = system.string_or("");
  }
  if (!message.content.empty()) request.conversation.messages.push_back(std::move(message));
}

/// Messages of one role in a row are one turn.
ChatMessage& turn_of(const std::string& role, ChatRequest& request) {
  std::vector<ChatMessage>& messages = request.conversation.messages;
  if (messages.empty() || messages.back().role != role) messages.push_back({.role = role});
  return messages.back();
}

void read_block(const Field& block, const std::string& role, ChatRequest& request) {
  const std::string type = block["type"].string();
  if (type == "tool_use") {
    assistant_turn(request).tool_calls.push_back(
        {block["id"].string(), block["name"].string(), block["input"].json()});
  } else if (type == "tool_result") {
    add_tool_result(block["content"], block["tool_use_id"].string(), request);
    if (block["is_error"].boolean_or(false)) {
      request.conversation.messages.back().content.insert(0, "Error: ");
    }
  } else if (type.ends_with("_tool_use") || type.ends_with("_tool_result")) {
    leave_out(block, "this server has no blocks of the type " + type, request);
  } else {
    read_part(block, turn_of(role, request));
  }
}

void read_messages(const Field& field, ChatRequest& request) {
  const std::vector<Field> messages = field.items();
  if (messages.empty()) {
    field.fail("must not be empty");
  }
  for (const Field& message : messages) {
    const std::string role = read_role(message["role"]);
    refuse_misplaced({message["tool_calls"]}, "a call is sent as a tool_use block");
    if (const Field content = message["content"]; content.is(Kind::kArray)) {
      for (const Field& block : content.items()) read_block(block, role, request);
    } else {
      read_content(content, turn_of(role, request));
    }
  }
  const std::vector<ChatMessage>& turns = request.conversation.messages;
  if (turns.empty()) {
    field.fail("must have some content");
  }
  if (messages.back()["role"].string() == "assistant" && turns.size() > 1 &&
      turns.back().role == "assistant" && turns.back().tool_calls.empty()) {
    continue_last_message(field, request);
  }
}

void read_tool_choice(const Field& field, ToolList& list, ToolChoice& choice) {
  const std::string type = field["type"].string();
  choice.parallel = !field["disable_parallel_tool_use"].boolean_or(false);
  if (type == "tool") {
    list.require(list.find(field["name"]));
  } else if (type == "none") {
    choice.callable.clear();
  } else if (type == "any") {
    if (choice.callable.empty()) {
      field.fail("requires a call, but there are no tools that this server can offer");
    }
    choice.required = true;
  } else if (type != "auto") {
    field["type"].fail(R"(must be "auto", "any", "tool" or "none")");
  }
}

void read_tools(const Field& body, ChatRequest& request) {
  ToolList list(request);
  for (const Field& tool : body["tools"].items_if_any()) {
    refuse_misplaced({tool["function"]}, "a tool has its name and its input_schema at the top");
    const std::string type = tool["type"].string_or("custom");
    if (type != "custom" && type != "function") {
      list.leave_out_hosted(tool);
      continue;
    }
    list.add(tool, tool, [&] {
      refuse_misplaced({tool["parameters"], tool["schema"]},
                       "a tool's schema is sent as input_schema");
      return read_parameters(tool["input_schema"]);
    });
  }
  list.finish();
  for (const Field& server : body["mcp_servers"].items_if_any()) {
    leave_out(server, "this server connects to no other", request);
  }
  if (const Field choice = body["tool_choice"]) {
    read_tool_choice(choice, list, request.tool_choice);
  }
}

/// As in Anthropic's API, the model thinks only if it is asked to.
void read_thinking(const Field& body, ChatRequest& request) {
  const Field thinking = body["thinking"];
  const Field config = body["output_config"];
  const bool thinks = thinking && thinking["type"].string() != "disabled";
  if (thinks && thinking["budget_tokens"]) {
    request.thinking_tokens = thinking["budget_tokens"].count();
  }
  read_template_variables(body, config ? config["effort"] : config, request, thinks);
}

void read_output_format(const Field& body, ChatRequest& request) {
  if (const Field config = body["output_config"]) {
    refuse_constraints_in(config, "format");
    if (config["format"]) read_text_format(config["format"], request);
  }
  if (const Field format = body["output_format"]) {  // Its name during the beta.
    read_text_format(format, request);
  }
}

}  // namespace

ApiRequest read_messages_request(const Field& body, const RequestDefaults& defaults) {
  refuse_unsupported_fields(body, {"chat_template_kwargs", "messages", "output_config",
                                   "output_format", "system", "tool_choice", "tools"});
  // Anthropic's clients take "max_tokens", and nothing else, as the sign of a cut value.
  RequestDefaults reporting = defaults;
  reporting.on_limit = defaults.on_limit.value_or(OnLimit::kReport);
  ApiRequest request = read_common_fields(body, reporting);
  ChatRequest& chat = request.chat;
  read_system(body["system"], chat);
  read_messages(body["messages"], chat);
  read_tools(body, chat);
  read_thinking(body, chat);
  read_output_format(body, chat);
  refuse_conflicts_with_tag(body, chat);
  read_max_tokens({body["n_predict"], body["max_tokens"]}, chat);
  if (const Field stops = body["stop_sequences"]) {
    chat.generation.stop = stops.strings();
  }
  return request;
}

}  // namespace maskwright::server
