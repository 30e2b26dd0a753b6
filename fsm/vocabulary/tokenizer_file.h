// Reads the tokenizer.json of Hugging Face's tokenizers, and the files beside it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "maskwright/vocabulary.h"

namespace maskwright::fsm {

/// Far beyond any model. It keeps a damaged file from asking for gigabytes.
inline constexpr TokenId kMostTokens = 1 << 22;

struct TokenizerFile {
  /// The bytes that each token decodes to. Empty for special tokens and unused ids.
  std::vector<std::string> texts;
  /// One past the last token of the model proper, before any that were added to it.
  std::size_t model_size = 0;
  std::map<std::string, TokenId, std::less<>> added;
};

/// Takes byte-level BPE, and SentencePiece's BPE and Unigram. Throws Error.
TokenizerFile read_tokenizer(const std::filesystem::path& file);

/// The end tokens that the configuration files in `folder` declare, perhaps none.
std::vector<TokenId> declared_end_tokens(const std::filesystem::path& folder,
                                         const TokenizerFile& tokenizer);

}  // namespace maskwright::fsm
