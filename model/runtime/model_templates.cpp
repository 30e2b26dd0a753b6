#include "model/runtime/model_templates.h"

#include <llama.h>

#include <algorithm>
#include <utility>

#include "maskwright/error.h"
#include "model/chat/format_tag.h"
#include "model/gguf/keys.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

std::string template_source(const GgufMetadata& metadata, const ModelOptions& options) {
  if (!options.chat_template) return std::string(metadata.text(kChatTemplateKey));
  std::string source = read_text_file(*options.chat_template);
  if (source.empty()) {
    throw Error(ErrorCode::kInvalid, options.chat_template->string() + ": it is empty");
  }
  return source;
}

ReplyFormat read_format(const std::filesystem::path& file) try {
  return format_from_tag(read_text_file(file));
} catch (const ConstraintError& error) {
  throw Error(error.code(), file.string() + ": " + error.what());
}

ChatTemplate make_template(std::string_view source, const llama_vocab* vocab,
                           const GgufMetadata& metadata, const Tokenizer& tokenizer,
                           const ModelOptions& options) try {
  jinja::Variables constants;
  for (const auto& [name, key] : kNamedTokens) {
    const std::optional<std::uint32_t> id = metadata.count(key);
    if (id && std::cmp_less(*id, llama_vocab_n_tokens(vocab))) {
      constants[name] = {tokenizer.spelling(static_cast<TokenId>(*id)), jinja::Origin::kTemplate};
    }
  }
  if (source.empty() && !llama_vocab_get_add_bos(vocab)) constants.erase("bos_token");
  return {source, std::move(constants), tokenizer.end_names()};
} catch (const Error& error) {
  if (!options.chat_template) throw;
  throw Error(error.code(), options.chat_template->string() + ": " + error.what());
}

}  // namespace

std::string all_template_sources(const GgufMetadata& metadata, const ModelOptions& options) {
  return template_source(metadata, options)
      .append(metadata.text(kChatTemplateKey))
      .append(metadata.text(kToolTemplateKey));
}

ModelTemplates::ModelTemplates(const llama_vocab* vocab, const GgufMetadata& metadata,
                               const Tokenizer& tokenizer, const ModelOptions& options)
    : plain_(
          make_template(template_source(metadata, options), vocab, metadata, tokenizer, options)) {
  const std::string_view for_tools = metadata.text(kToolTemplateKey);
  if (!options.chat_template && !for_tools.empty())
    tool_use_ = make_template(for_tools, vocab, metadata, tokenizer, options);
  if (!options.tool_format) return;
  const ReplyFormat format = read_format(*options.tool_format);
  plain_.use_format(format);
  if (tool_use_) tool_use_->use_format(format);
}

const ChatTemplate& ModelTemplates::for_conversation(const Conversation& conversation) const {
  const bool has_calls = std::ranges::any_of(conversation.messages, [](const ChatMessage& message) {
    return !message.tool_calls.empty();
  });
  return has_calls || !conversation.tools.empty() ? for_tools() : plain_;
}

}  // namespace maskwright::model
