// The parts of a conversation, in the shapes that the protocols share.
#pragma once

#include <string>

#include "server/protocol/field.h"
#include "server/service/chat_service.h"

namespace maskwright::server {

/// Reports something that was left out of the request.
void warn(Remark warning, ChatRequest& request);
/// The same for an item or a part of a message.
void leave_out(const Field& part, const std::string& reason, ChatRequest& request);

/// "system", "user" or "assistant".
std::string read_role(const Field& role);

/// Adds a line break first, unless one of the two is empty.
void append_line(std::string& text, const std::string& line);

/// Adds a part to the content of `message`, or to its reasoning.
void read_part(const Field& part, ChatMessage& message);
/// A string, or parts, which are joined with newlines.
void read_content(const Field& content, ChatMessage& message);
/// The same, where there can be only text.
std::string read_text(const Field& content);

/// Adds a tool's message. A part that is not text, such as a screenshot, is left out and reported:
/// an agent would resend it, and be refused, on every later turn.
void add_tool_result(const Field& content, const std::string& call_id, ChatRequest& request);

/// The last message, which is added unless it is the assistant's already.
ChatMessage& assistant_turn(ChatRequest& request);

/// Makes the last message the start of the reply. `cause` is the field that asks for that.
void continue_last_message(const Field& cause, ChatRequest& request);
/// vLLM's continue_final_message and add_generation_prompt.
void read_continuation(const Field& body, ChatRequest& request);

}  // namespace maskwright::server
