#include "maskwright/chat_model.h"

#include "maskwright/error.h"
#include "model/runtime/llama_model.h"
#include "model/source/resolve.h"

namespace maskwright {

std::vector<TokenId> ChatModel::prompt(std::span<const ChatMessage> messages) const {
  Prompt rendered = render({.messages = {messages.begin(), messages.end()},
                            .variables = R"({"enable_thinking": false})"});
  if (!rendered.before_answer.empty()) {
    const std::vector<TokenId> marker = encode(rendered.before_answer, /*add_start=*/false);
    rendered.tokens.insert(rendered.tokens.end(), marker.begin(), marker.end());
  }
  return std::move(rendered.tokens);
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
