#include "server/protocol/messages.h"

#include <optional>
#include <utility>

#include "server/base/limits.h"

namespace maskwright::server {
namespace {

using Kind = Field::Kind;

/// Nothing for a picture, a sound or a file.
std::optional<std::string> text_of(const Field& part) {
  const std::string type = part["type"].string();
  if (type == "text" || type.ends_with("_text")) {
    return part["text"].string();
  }
  if (type == "refusal") {
    return part["refusal"].string();
  }
  if (type == "tool_reference") {
    return "The tool " + part["tool_name"].string() + " is available.";
  }
  std::string text;
  if (type == "search_result") {
    text = part["source"].string_or("");
    append_line(text, part["title"].string_or(""));
    append_line(text, read_text(part["content"]));
    return text;
  }
  const Field source = part["source"];
  const std::string kind = type == "document" ? source["type"].string() : "";
  if (kind != "text" && kind != "content") {
    return std::nullopt;
  }
  text = part["title"].string_or("");
  append_line(text, part["context"].string_or(""));
  append_line(text, read_text(source[kind == "text" ? "data" : "content"]));
  return text;
}

std::string required_text_of(const Field& part) {
  std::optional<std::string> text = text_of(part);
  if (!text) {
    part["type"].fail("must be a kind of text: other content is not supported",
                      ErrorCode::kUnsupported);
  }
  return std::move(*text);
}

std::vector<Field> parts_of(const Field& content) {
  if (!content.is(Kind::kArray)) {
    content.fail("must be a string, or an array of text parts");
  }
  return content.items();
}

}  // namespace

void warn(Remark warning, ChatRequest& request) {
  if (request.warnings.size() < limits::kWarnings) {
    request.warnings.push_back(std::move(warning));
  }
}

void leave_out(const Field& part, const std::string& reason, ChatRequest& request) {
  warn({"", part.path() + " is left out: " + reason}, request);
}

std::string read_role(const Field& role) {
  const std::string name = role.string();
  if (name != "system" && name != "developer" && name != "user" && name != "assistant") {
    role.fail(R"(must be "system", "developer", "user" or "assistant", or mark a tool's result)");
  }
  // Few chat templates know OpenAI's newer name for the system role.
  return name == "developer" ? "system" : name;
}

void append_line(std::string& text, const std::string& line) {
  text.append(text.empty() || line.empty() ? "" : "\n").append(line);
}

void read_part(const Field& part, ChatMessage& message) {
  const std::string type = part["type"].string();
  if (type == "thinking" || type == "reasoning") {
    append_line(message.reasoning, read_text(part[type] ? part[type] : part["text"]));
  } else if (type != "redacted_thinking") {  // Only the server that wrote it could read it.
    append_line(message.content, required_text_of(part));
  }
}

void read_content(const Field& content, ChatMessage& message) {
  if (content.is(Kind::kString)) {
    append_line(message.content, content.string());
    return;
  }
  for (const Field& part : parts_of(content)) {
    read_part(part, message);
  }
}

std::string read_text(const Field& content) {
  if (content.is(Kind::kString)) {
    return content.string();
  }
  std::string text;
  for (const Field& part : parts_of(content)) {
    append_line(text, required_text_of(part));
  }
  return text;
}

void add_tool_result(const Field& content, const std::string& call_id, ChatRequest& request) {
  ChatMessage message{.role = "tool", .tool_call_id = call_id};
  if (content.is(Kind::kString)) {
    message.content = content.string();
  } else if (content) {
    for (const Field& part : parts_of(content)) {
      const std::optional<std::string> text = text_of(part);
      append_line(message.content, text.value_or("(Content that is not text was left out.)"));
      if (!text) leave_out(part, "the model reads only text", request);
    }
  }
  request.conversation.messages.push_back(std::move(message));
}

ChatMessage& assistant_turn(ChatRequest& request) {
  std::vector<ChatMessage>& messages = request.conversation.messages;
  if (messages.empty() || messages.back().role != "assistant") {
    messages.push_back({.role = "assistant"});
  }
  return messages.back();
}

void continue_last_message(const Field& cause, ChatRequest& request) {
  std::vector<ChatMessage>& messages = request.conversation.messages;
  if (messages.size() < 2 || messages.back().role != "assistant" ||
      !messages.back().tool_calls.empty()) {
    cause.fail(
        "can continue only a last message that is the assistant's, follows another, and calls no "
        "tools");
  }
  request.prefill = std::move(messages.back());
  messages.pop_back();
}

void read_continuation(const Field& body, ChatRequest& request) {
  const Field continues = body["continue_final_message"];
  if (continues.boolean_or(false) && !request.prefill) {
    continue_last_message(continues, request);
  }
  const Field opens = body["add_generation_prompt"];
  if (opens && opens.boolean() == request.prefill.has_value()) {
    opens.fail("must be false with continue_final_message, and true without it",
               ErrorCode::kUnsupported);
  }
}

}  // namespace maskwright::server
