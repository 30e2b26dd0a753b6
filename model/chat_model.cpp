#include "maskwright/chat_model.h"

#include "maskwright/error.h"
#include "model/runtime/llama_model.h"
#include "model/source/resolve.h"

namespace maskwright {

std::vector<TokenId> ChatModel::prompt(std::span<const ChatMessage> messages) const {
  return render({.messages = {messages.begin(), messages.end()},
                 .variables = R"({"enable_thinking": false})"})
      .tokens;
}

std::unique_ptr<ChatModel> load_model(const ModelOptions& options) {
  const model::ModelFile file = model::resolve_model(options.source);
  try {
    return model::open_llama_model(file, options);
  } catch (const Error& error) {
    if (error.code() != ErrorCode::kInvalid || file.folder.empty() || options.chat_template ||
        options.tool_format)
      throw;
    throw Error(error.code(), std::string(error.what()) + "; if a file is damaged, delete " +
                                  file.path.string() + " to convert the model again from " +
                                  file.folder.string());
  }
}

}  // namespace maskwright
