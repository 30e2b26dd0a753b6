// Turns a conversation into a prompt, as transformers' apply_chat_template does, and tells how the
// model will reply.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "maskwright/chat_model.h"
#include "model/chat/dialect.h"
#include "model/chat/reply_format.h"

namespace maskwright::model {

struct RenderedPrompt : Prompt {
  jinja::Text text;  ///< In place of the tokens.
};

class ChatTemplate {
 public:
  /// Without a `source`, turns are plain "Role: content" paragraphs after bos_token. `constants`
  /// are the variables of every rendering, such as bos_token. `end_names` are those of the model's
  /// end tokens. Throws Error.
  ChatTemplate(std::string_view source, jinja::Variables constants,
               std::span<const std::string> end_names = {});

  /// In place of the one that the template shows.
  void use_format(ReplyFormat format);
  const ReplyFormat& format() const { return format_; }
  ToolFraming tool_framing() const;

  /// The prompt that asks for the assistant's next turn. Safe on any thread. Throws Error.
  RenderedPrompt render(const Conversation& conversation) const;

 private:
  std::optional<Reasoning> settle_thinking(const jinja::Value& enable_thinking,
                                           jinja::Text& prompt) const;

  TemplateProgram program_;
  Dialect dialect_;
  ReplyFormat format_;
};

}  // namespace maskwright::model
