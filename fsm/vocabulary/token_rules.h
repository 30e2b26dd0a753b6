// Which tokens are control tokens, and which end a reply. The library's file readers and the model
// runtime both ask here, so a constraint means the same in either.
//
// A control token is markup between the chat template and the model, and never part of a text.
// Every special token is one. Tokenizers also add tokens without marking them special, and those
// are of both sorts: Qwen's <tool_call> and DeepSeek's <｜User｜> are markup, while Gemma's <table>
// and its runs of spaces are text. So an added token is a control token if it is written <...> or
// [...], unless it is an HTML tag.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "maskwright/vocabulary.h"

namespace maskwright::fsm {

/// Whether an added token with this text is a control token even if it is not marked special.
bool is_markup(std::string_view text);

/// Many models declare only the end of a text, and leave out the token that ends a turn. These are
/// the control tokens that have a well-known name for that, and that the template writes.
std::vector<TokenId> turn_ends(const std::map<TokenId, std::string>& control_names,
                               std::string_view chat_template);

/// The values of tokenizer.ggml.token_type.
enum class GgufTokenType : std::uint8_t {
  kNormal = 1,
  kUnknown,
  kControl,
  kUserDefined,
  kUnused,
  kByte
};

enum class TokenKind : std::uint8_t {
  kText,
  kSpecial,  ///< A control token, since the file says so.
  kMarkup,   ///< A control token, by how it is written.
  kPadding
};

/// `text` is what the token decodes to, or its name.
TokenKind gguf_token_kind(TokenId token, std::string_view text, GgufTokenType type);

/// The keys under which a GGUF file declares end tokens. Each holds an id or a list of them. The
/// last is our converter's, since the standard keys have room for only three.
inline constexpr std::array<const char*, 4> kGgufEndKeys{
    "tokenizer.ggml.eos_token_id", "tokenizer.ggml.eot_token_id", "tokenizer.ggml.eom_token_id",
    "maskwright.end_token_ids"};

}  // namespace maskwright::fsm
