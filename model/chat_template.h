// Turns a conversation into a prompt, as transformers' apply_chat_template does.
#pragma once

#include <span>
#include <string_view>

#include "maskwright/chat_model.h"
#include "model/jinja/syntax.h"
#include "model/jinja/text.h"
#include "model/jinja/value.h"

namespace maskwright::model {

class ChatTemplate {
 public:
  /// Without a `source`, turns are plain "Role: content" paragraphs after bos_token. `constants`
  /// are the variables of every rendering, such as bos_token. Throws Error.
  ChatTemplate(std::string_view source, jinja::Variables constants);

  /// The prompt that asks for the assistant's next turn, without thinking first. `variables`, such
  /// as tools or enable_thinking, override the defaults. Safe on any thread. Throws Error.
  jinja::Text render(std::span<const ChatMessage> messages, jinja::Variables variables = {}) const;

 private:
  jinja::Block program_;
  jinja::Variables defaults_;
};

}  // namespace maskwright::model
