// How each family of models writes tool calls, and tools for templates that know of none.
#pragma once

#include <span>
#include <string_view>
#include <vector>

#include "maskwright/chat_model.h"

namespace maskwright::model {

struct ToolStyle {
  ToolFraming framing;
  bool is_in_template = false;  ///< Whether the template writes tools, calls and results itself.
  bool has_tool_role = false;   ///< Whether it writes results, at least.
};

ToolStyle tool_style_of(std::string_view chat_template);

/// The conversation in turns of plain text. The system message describes the tools, a call is its
/// framed text, and results come from the user unless the template has a role for them.
std::vector<ChatMessage> spell_out_tools(const Conversation& conversation, const ToolStyle& style);

}  // namespace maskwright::model
