// The GGUF metadata that the converter writes and the runtime reads.
#pragma once

#include <array>
#include <cstdint>
#include <utility>

namespace maskwright::model {

constexpr const char* kTokensKey = "tokenizer.ggml.tokens";
constexpr const char* kTokenTypesKey = "tokenizer.ggml.token_type";
constexpr const char* kChatTemplateKey = "tokenizer.chat_template";
constexpr const char* kToolTemplateKey = "tokenizer.chat_template.tool_use";

/// The special tokens that a chat template may use: each one's name there, and the key of its id.
constexpr std::array<std::pair<const char*, const char*>, 4> kNamedTokens{{
    {"bos_token", "tokenizer.ggml.bos_token_id"},
    {"eos_token", "tokenizer.ggml.eos_token_id"},
    {"unk_token", "tokenizer.ggml.unknown_token_id"},
    {"pad_token", "tokenizer.ggml.padding_token_id"},
}};

// Our own keys hold what the standard ones cannot say. llama.cpp ignores them.

/// Every end token, as int32. The standard keys have room for three.
constexpr const char* kEndTokensKey = "maskwright.end_token_ids";
/// Whether text is brought to Unicode's normal form C before it is tokenised.
constexpr const char* kNormalizeKey = "maskwright.normalize_nfc";
/// Whether a space goes before the prompt, though none goes after control tokens.
constexpr const char* kLeadingSpaceKey = "maskwright.leading_space";
/// The tokens that swallow the whitespace before them, and after them, as int32.
constexpr const char* kStripsLeftKey = "maskwright.strips_left";
constexpr const char* kStripsRightKey = "maskwright.strips_right";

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
