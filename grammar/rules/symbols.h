// A literal is a string of symbols: bytes of UTF-8, and whole tokens.
//
// A token is written as 0xFF, which UTF-8 never holds, and then the four bytes of its id. So all
// literals can be sorted and searched as plain bytes, and text that spells a token's name is never
// mistaken for that token.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "grammar/rules/token_names.h"

namespace maskwright::grammar {

inline constexpr std::uint8_t kTokenLead = 0xFF;
inline constexpr std::size_t kTokenSymbolSize = 1 + sizeof(Token);

inline std::string token_symbol(Token token) {
  std::string symbol(1, static_cast<char>(kTokenLead));
  for (unsigned shift = 8 * sizeof(Token); shift > 0; shift -= 8)
    symbol += static_cast<char>(static_cast<std::uint32_t>(token) >> (shift - 8));
  return symbol;
}

inline bool starts_with_token(std::string_view symbols) {
  return symbols.starts_with(static_cast<char>(kTokenLead));
}

/// The token that `symbols` starts with.
inline Token first_token(std::string_view symbols) {
  std::uint32_t token = 0;
  for (const unsigned char byte : symbols.substr(1, sizeof(Token))) token = token << 8U | byte;
  return static_cast<Token>(token);
}

/// Calls on_text(bytes) for each run of bytes, and on_token(token) for each token, in order.
template <class OnText, class OnToken>
void for_each_part(std::string_view symbols, OnText on_text, OnToken on_token) {
  while (!symbols.empty()) {
    if (starts_with_token(symbols)) {
      on_token(first_token(symbols));
      symbols.remove_prefix(kTokenSymbolSize);
    } else {
      const std::string_view text = symbols.substr(0, symbols.find(static_cast<char>(kTokenLead)));
      on_text(text);
      symbols.remove_prefix(text.size());
    }
  }
}

}  // namespace maskwright::grammar
