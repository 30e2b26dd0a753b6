// Characters, for the validator.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace maskwright::conformance {

using Text = std::u32string_view;

inline bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
inline bool is_letter(char32_t c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }
inline bool is_letter_or_digit(char32_t c) { return is_letter(c) || is_digit(c); }
inline bool is_among(char32_t c, Text choices) { return choices.find(c) != Text::npos; }
inline bool is_hex_digit(char32_t c) { return is_digit(c) || is_among(c, U"abcdefABCDEF"); }

/// `text` is valid UTF-8.
inline std::u32string code_points(std::string_view text) {
  std::u32string points;
  for (const char c : text) {
    const char32_t byte = static_cast<unsigned char>(c);
    if (byte < 0x80) {
      points += byte;
    } else if (byte < 0xC0) {
      points.back() = points.back() << 6U | (byte & 0x3FU);
    } else {
      points.push_back(byte & (byte < 0xE0 ? 0x1FU : 0x0FU));
    }
  }
  return points;
}

/// Removes `prefix` from the front of `text`, if it is there.
inline bool take(Text& text, Text prefix) {
  if (!text.starts_with(prefix)) return false;
  text.remove_prefix(prefix.size());
  return true;
}

inline std::vector<Text> split(Text text, char32_t separator) {
  std::vector<Text> parts;
  for (std::size_t at = text.find(separator); at != Text::npos; at = text.find(separator)) {
    parts.push_back(text.substr(0, at));
    text.remove_prefix(at + 1);
  }
  parts.push_back(text);
  return parts;
}

}  // namespace maskwright::conformance
