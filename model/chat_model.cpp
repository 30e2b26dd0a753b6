#include "maskwright/chat_model.h"

#include "model/runtime/llama_model.h"
#include "model/source/resolve.h"

namespace maskwright {

std::vector<TokenId> ChatModel::prompt(std::span<const ChatMessage> messages) const {
  return render({.messages = {messages.begin(), messages.end()},
                 .variables = R"({"enable_thinking": false})"})
      .tokens;
}

std::unique_ptr<ChatModel> load_model(const ModelOptions& options) {
  return model::open_llama_model(model::resolve_model(options.source), options);
}

}  // namespace maskwright
