// A llama.cpp model with its tokenizer and chat template.
#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "maskwright/model.h"

namespace maskwright {

struct ChatMessage {
  std::string role;
  std::string content;
};

class ChatModel : public Model {
 public:
  /// The hub name, or the name of the file or folder.
  virtual std::string name() const = 0;

  /// The prompt that asks for the assistant's next turn. Message text that spells a control token
  /// stays text. Throws Error (kInvalid) if the template rejects the messages.
  virtual std::vector<TokenId> prompt(std::span<const ChatMessage> messages) const = 0;
};

struct ModelOptions {
  /// A GGUF file, a Hugging Face folder, or a hub name. Empty for the default model.
  std::string source;
  std::size_t sequences = 16;
  /// Tokens held by all sequences together. Zero picks a size that suits the model.
  std::size_t context_tokens = 0;
  /// Zero uses every core.
  std::size_t threads = 0;
};

/// Downloads and converts the model if need be, with progress on standard error. Throws Error.
std::unique_ptr<ChatModel> load_model(const ModelOptions& options);

}  // namespace maskwright
