// The ways in which tokenizer files spell a token's bytes.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace maskwright::fsm {

std::string from_byte_level(std::string_view piece);
std::string from_sentence_piece(std::string_view piece, bool has_byte_fallback);
/// Nothing if `text` is not base64.
std::optional<std::string> from_base64(std::string_view text);

}  // namespace maskwright::fsm
