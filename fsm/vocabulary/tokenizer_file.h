// Reads the files that tokenizers are kept in, and the configuration beside them.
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
  /// Of the control tokens. Those that are not special also have their bytes in `texts`.
  std::map<TokenId, std::string> names;
  /// One past the last token of the model proper, before any that were added to it.
  std::size_t model_size = 0;
  std::map<std::string, TokenId, std::less<>> added;
  /// The end tokens that the file itself names.
  std::vector<TokenId> ends;
  /// The files beside it may belong to other models.
  bool stands_alone = false;
  /// The end tokens and `names` may then lie past `texts`.
  bool lacks_control_tokens = false;
};

/// The file in a model's folder that holds its tokenizer, or that should.
std::filesystem::path tokenizer_in(const std::filesystem::path& folder);

/// Tells tokenizer.json, tekken.json, GGUF and tiktoken files apart by what they hold. Any of them
/// may be gzipped. Takes byte-level BPE, and SentencePiece's BPE and Unigram. Throws Error.
TokenizerFile read_tokenizer(const std::filesystem::path& file);

/// The end tokens that the tokenizer and the files in `folder` declare, and those that end a
/// turn of the chat template there. Perhaps none.
std::vector<TokenId> declared_end_tokens(const std::filesystem::path& folder,
                                         const TokenizerFile& tokenizer);

}  // namespace maskwright::fsm
