#include "fsm/vocabulary/pieces.h"

#include <array>
#include <cstdint>

#include "grammar/text/spelling.h"

namespace maskwright::fsm {

/// Byte-level BPE writes printable Latin-1 bytes as themselves, and numbers the rest from U+0100.
std::string from_byte_level(std::string_view piece) {
  static const std::array<int, 0x144> byte_of = [] {
    std::array<int, 0x144> table{};
    table.fill(-1);
    std::size_t next = 0x100;
    for (int byte = 0; byte < 0x100; ++byte) {
      const bool is_printable = (byte > ' ' && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
      table[is_printable ? byte : next++] = byte;
    }
    return table;
  }();
  using Result = grammar::CharReader::Result;
  std::string bytes;
  grammar::CharReader reader;
  for (const char byte : piece) {
    const Result result = reader.feed(byte, grammar::Spelling::kBare);
    if (result == Result::kPartial) continue;
    const char32_t c = reader.character();
    if (result == Result::kRefused || c >= byte_of.size() || byte_of[c] < 0) {
      // As its decoder does, keep a piece with any other character as it is written.
      return grammar::decode_utf8(piece) ? std::string(piece) : std::string();
    }
    bytes += static_cast<char>(byte_of[c]);
  }
  if (reader.pending() > 0) bytes.clear();
  return bytes;
}

std::string from_sentence_piece(std::string_view piece, bool has_byte_fallback) {
  if (has_byte_fallback && piece.size() == 6 && piece.starts_with("<0x") && piece.ends_with('>')) {
    const int high = grammar::hex_value(piece[3]);
    const int low = grammar::hex_value(piece[4]);
    if (high >= 0 && low >= 0) return {static_cast<char>(16 * high + low)};
  }
  constexpr std::string_view kSpaceMark = "\xE2\x96\x81";
  std::string text(piece);
  for (std::size_t at = text.find(kSpaceMark); at != std::string::npos;
       at = text.find(kSpaceMark, at)) {
    text.replace(at, kSpaceMark.size(), " ");
  }
  return text;
}

std::optional<std::string> from_base64(std::string_view text) {
  constexpr std::string_view kDigits =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string bytes;
  std::uint32_t bits = 0;
  std::uint32_t held = 0;
  for (const char digit : text.substr(0, text.find_last_not_of('=') + 1)) {
    const std::size_t value = kDigits.find(digit);
    if (value == std::string_view::npos) return std::nullopt;
    bits = bits << 6U | static_cast<std::uint32_t>(value);
    held += 6;
    if (held < 8) continue;
    held -= 8;
    bytes += static_cast<char>(bits >> held);
  }
  return held == 6 ? std::nullopt : std::optional(bytes);
}

}  // namespace maskwright::fsm
