// The GGUF metadata that the converter writes and the runtime reads.
#pragma once

#include <cstdint>

namespace maskwright::model {

constexpr const char* kTokensKey = "tokenizer.ggml.tokens";
constexpr const char* kTokenTypesKey = "tokenizer.ggml.token_type";
constexpr const char* kChatTemplateKey = "tokenizer.chat_template";

// Our own keys hold what the standard ones cannot say. llama.cpp ignores them.

/// Every end token, as int32. The standard keys have room for three.
constexpr const char* kEndTokensKey = "maskwright.end_token_ids";
/// Whether text is brought to Unicode's normal form C before it is tokenised.
constexpr const char* kNormalizeKey = "maskwright.normalize_nfc";
/// Whether a space goes before the prompt, though none goes after control tokens.
constexpr const char* kLeadingSpaceKey = "maskwright.leading_space";

/// The values under kTokenTypesKey.
struct TokenType {
  static constexpr std::int32_t kNormal = 1;
  static constexpr std::int32_t kUnknown = 2;
  static constexpr std::int32_t kControl = 3;
  static constexpr std::int32_t kUserDefined = 4;
  static constexpr std::int32_t kUnused = 5;
  static constexpr std::int32_t kByte = 6;
};

}  // namespace maskwright::model
