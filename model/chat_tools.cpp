#include "model/chat_tools.h"

#include <limits>
#include <string>

#include "maskwright/error.h"

namespace maskwright {

Sections ToolFraming::sections(std::span<const Tool> tools,
                               std::span<const Constraint> arguments) const {
  if (tools.size() != arguments.size()) {
    throw Error(ErrorCode::kInvalid, "each tool needs one constraint");
  }
  Sections found{.follow_text = follows_text,
                 .max_count = separator.empty() ? 1 : std::numeric_limits<std::size_t>::max(),
                 .separator = separator};
  const auto add_calls = [&](const std::string& prefix) {
    for (std::size_t i = 0; i < tools.size(); ++i) {
      found.kinds.push_back({prefix.empty() ? trigger : prefix,
                             prefix + trigger + before_name + tools[i].name + after_name,
                             arguments[i], end});
    }
  };
  add_calls("");
  if (!optional_prefix.empty()) add_calls(optional_prefix);
  return found;
}

namespace model {
namespace {

std::string framed(const ToolFraming& framing, const std::string& name,
                   const std::string& arguments) {
  return framing.trigger + framing.before_name + name + framing.after_name + arguments +
         framing.end;
}

std::string describe(std::span<const Tool> tools, const ToolFraming& framing) {
  std::string text = "You can call these tools:\n";
  for (const Tool& tool : tools) {
    text += "- " + tool.name + (tool.description.empty() ? "" : ": " + tool.description) +
            "\n  Arguments: " + tool.parameters + "\n";
  }
  return text + "To call a tool, write " + framed(framing, "NAME", "{...}") +
         (framing.separator.empty() ? " and nothing else." : " on a line of its own.");
}

}  // namespace

ToolStyle tool_style_of(std::string_view chat_template) {
  const auto has = [&](std::string_view text) { return chat_template.find(text) != text.npos; };
  // Some newer templates put XML between the same tags.
  if (has("<tool_call>") && has("tools") && !has("<function=") && !has("<arg_key>")) {
    return {{.trigger = "<tool_call>",
             .before_name = "\n{\"name\": \"",
             .after_name = R"(", "arguments": )",
             .end = "}\n</tool_call>",
             .separator = "\n"},
            true};
  }
  if (has("<|start_header_id|>")) {
    return {{.trigger = R"({"name": ")",
             .after_name = R"(", "parameters": )",
             .end = "}",
             .optional_prefix = has("ipython") ? "<|python_tag|>" : "",
             .follows_text = false},
            has("tools")};
  }
  return {{.trigger = R"({"tool":)",
           .before_name = " \"",
           .after_name = R"(", "arguments": )",
           .end = "}",
           .separator = "\n"},
          false,
          has("'tool'") || has("\"tool\"")};
}

std::vector<ChatMessage> spell_out_tools(const Conversation& conversation, const ToolStyle& style) {
  const ToolFraming& framing = style.framing;
  std::vector<ChatMessage> turns;
  bool follows_result = false;
  for (const ChatMessage& message : conversation.messages) {
    const bool is_result = message.role == "tool" && !style.has_tool_role;
    ChatMessage turn{.role = is_result ? "user" : message.role,
                     .content = (is_result ? "Tool result: " : "") + message.content,
                     .reasoning = message.reasoning};
    for (const ToolCall& call : message.tool_calls) {
      turn.content +=
          (turn.content.empty() ? "" : "\n") + framed(framing, call.name, call.arguments);
    }
    // Some templates insist that the roles alternate.
    if (follows_result && turn.role == "user") {
      turns.back().content += "\n" + turn.content;
    } else {
      turns.push_back(std::move(turn));
    }
    follows_result = is_result;
  }
  if (conversation.tools.empty()) return turns;
  if (turns.empty() || turns.front().role != "system") {
    turns.insert(turns.begin(), {"system", "You are a helpful assistant."});
  }
  turns.front().content += "\n\n" + describe(conversation.tools, framing);
  return turns;
}

}  // namespace model
}  // namespace maskwright
