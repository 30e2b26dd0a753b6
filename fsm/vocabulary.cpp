#include "maskwright/vocabulary.h"

#include <utility>

#include "fsm/json/token_tables.h"
#include "fsm/vocabulary/tokenizer_file.h"
#include "maskwright/error.h"

namespace maskwright {
namespace {

TokenId checked(TokenId token, std::size_t size) {
  if (token >= 0 && std::cmp_less(token, size)) return token;
  throw Error(ErrorCode::kInvalid, "token " + std::to_string(token) + " is outside the vocabulary");
}

}  // namespace

Vocabulary Vocabulary::load(const std::filesystem::path& path,
                            std::optional<std::vector<TokenId>> eos_token_ids,
                            std::optional<std::size_t> size, bool added_tokens_as_text) {
  std::error_code unreadable;  // Reported when the file is opened.
  const std::filesystem::path file =
      std::filesystem::is_directory(path, unreadable) ? fsm::tokenizer_in(path) : path;
  fsm::TokenizerFile tokenizer = fsm::read_tokenizer(file);
  if (!eos_token_ids) {
    eos_token_ids = fsm::declared_end_tokens(file.parent_path(), tokenizer);
    if (eos_token_ids->empty()) {
      throw Error(ErrorCode::kInvalid,
                  "no end token is declared for " + file.string() + "; pass eos_token_ids");
    }
  }
  if (size) {
    // Some models have no logits for their last added tokens, but none lacks an ordinary one.
    if (*size < tokenizer.model_size || *size > fsm::kMostTokens) {
      throw Error(ErrorCode::kInvalid,
                  "a size of " + std::to_string(*size) + " does not suit the " +
                      std::to_string(tokenizer.model_size) + " tokens of " + file.string());
    }
    tokenizer.texts.resize(*size);
  } else if (tokenizer.lacks_control_tokens) {
    for (const TokenId end : *eos_token_ids) {
      if (end >= std::ssize(tokenizer.texts) && end < fsm::kMostTokens)
        tokenizer.texts.resize(end + 1);
    }
  }
  std::erase_if(tokenizer.names, [&](const auto& entry) {
    const TokenId token = entry.first;
    return token >= std::ssize(tokenizer.texts) ||
           (added_tokens_as_text && !tokenizer.texts[token].empty());
  });
  return {std::move(tokenizer.texts), *std::move(eos_token_ids), tokenizer.names};
}

Vocabulary::Vocabulary(std::vector<std::string> tokens, std::vector<TokenId> eos_token_ids,
                       const std::map<TokenId, std::string>& control_names)
    : tables_(std::make_shared<const fsm::TokenTables>(std::move(tokens), std::move(eos_token_ids),
                                                       control_names)) {}

std::size_t Vocabulary::size() const { return tables_->size(); }
std::size_t Vocabulary::mask_words() const { return tables_->mask_words(); }
std::span<const TokenId> Vocabulary::eos_token_ids() const { return tables_->ends; }

std::string_view Vocabulary::bytes(TokenId token) const {
  return tables_->texts[checked(token, size())];
}

std::string_view Vocabulary::name(TokenId token) const {
  return tables_->controls.name(checked(token, size()));
}

}  // namespace maskwright
