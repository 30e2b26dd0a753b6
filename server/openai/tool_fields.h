// OpenAI's request fields that offer tools.
#pragma once

#include <span>

#include "server/protocol/field.h"
#include "server/service/chat_service.h"

namespace maskwright::server {

/// tools, tool_choice and parallel_tool_calls, in the nested form of chat or the flat one.
/// `more` are tools that the conversation brings.
void read_tools(const Field& body, ChatRequest& request, std::span<const Field> more = {});

}  // namespace maskwright::server
