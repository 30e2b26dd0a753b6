// Turns a conversation into a prompt, as transformers' apply_chat_template does.
#pragma once

#include <optional>
#include <string_view>

#include "maskwright/chat_model.h"
#include "model/chat_tools.h"
#include "model/jinja/syntax.h"
#include "model/jinja/text.h"
#include "model/jinja/value.h"

namespace maskwright::model {

struct RenderedPrompt {
  jinja::Text text;
  std::optional<Reasoning> reasoning;
};

class ChatTemplate {
 public:
  /// Without a `source`, turns are plain "Role: content" paragraphs after bos_token. `constants`
  /// are the variables of every rendering, such as bos_token. Throws Error.
  ChatTemplate(std::string_view source, jinja::Variables constants);

  /// The prompt that asks for the assistant's next turn. Safe on any thread. Throws Error.
  RenderedPrompt render(const Conversation& conversation) const;

  const ToolFraming& tool_framing() const { return tools_.framing; }

 private:
  bool takes(std::vector<ChatMessage> messages) const;
  std::optional<Reasoning> settle_thinking(const jinja::Value& enable_thinking,
                                           jinja::Text& prompt) const;

  jinja::Block program_;
  jinja::Variables defaults_;
  ToolStyle tools_;
  bool knows_thinking_;
  bool has_thinking_switch_;
  bool lacks_system_role_ = false;  ///< The first user turn then begins with the system message.
};

}  // namespace maskwright::model
