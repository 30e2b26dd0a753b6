// From messages and a format to a running generation. Every front goes through here.
#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <vector>

#include "maskwright/chat_model.h"
#include "maskwright/compiler.h"
#include "maskwright/generator.h"
#include "server/format.h"

namespace maskwright::server {

struct ChatRequest {
  std::vector<ChatMessage> messages;
  Format format;
  bool show_schema = true;       ///< Whether the prompt describes the format.
  GenerationRequest generation;  ///< The service fills in the prompt and the constraint.
};

struct Chat {
  Generation generation;
  std::size_t prompt_tokens = 0;
  std::vector<Narrowing> narrowings;
};

/// Safe to share between threads.
class ChatService {
 public:
  explicit ChatService(std::unique_ptr<ChatModel> model);

  const ChatModel& model() const { return *model_; }

  /// Compiles and tokenises on the caller's thread. Throws Error for a request that cannot run.
  Chat start(ChatRequest request);

 private:
  std::optional<Constraint> compile(const Format& format) const;

  std::unique_ptr<ChatModel> model_;
  Compiler compiler_;
  Generator generator_;
};

}  // namespace maskwright::server
