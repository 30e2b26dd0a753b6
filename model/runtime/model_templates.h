// A loaded model's chat template, and the one for tools if it has another.
#pragma once

#include <optional>
#include <string>

#include "model/chat_template.h"
#include "model/gguf/metadata.h"
#include "model/runtime/tokenizer.h"

namespace maskwright::model {

/// Every template that the model may have been trained on or will be prompted with, joined. They
/// tell which tokens end a turn. Throws Error.
std::string all_template_sources(const GgufMetadata& metadata, const ModelOptions& options);

class ModelTemplates {
 public:
  /// Throws Error.
  ModelTemplates(const llama_vocab* vocab, const GgufMetadata& metadata, const Tokenizer& tokenizer,
                 const ModelOptions& options);

  const ChatTemplate& for_tools() const { return tool_use_ ? *tool_use_ : plain_; }
  const ChatTemplate& for_conversation(const Conversation& conversation) const;

 private:
  ChatTemplate plain_;
  std::optional<ChatTemplate> tool_use_;
};

}  // namespace maskwright::model
