#include "grammar/json/encoding.h"

#include "grammar/text/spelling.h"

namespace maskwright::grammar {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian) {
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) return 0;
    const char32_t first = static_cast<unsigned char>(bytes[at]);
    const char32_t second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t c = unit(at);
    const char32_t low = unit(at + 2);
    if (is_surrogate(c) && c < kFirstLowSurrogate && is_surrogate(low) &&
        low >= kFirstLowSurrogate) {
      c = join_surrogates(c, low);
      at += 2;
    }
    spell(c, Spelling::kBare, text);  // A lone surrogate is left for the JSON parser to refuse.
  }
  return text;
}

// JSON and templates start with an ASCII character, so a zero byte beside it means UTF-16.
bool is_big_endian(std::string_view text) {
  return text.starts_with("\xFE\xFF") || (text.size() > 1 && text[0] == 0);
}

}  // namespace

bool is_utf16(std::string_view text) {
  return is_big_endian(text) || text.starts_with("\xFF\xFE") || (text.size() > 1 && text[1] == 0);
}

std::string_view as_utf8(std::string_view text, std::string& storage) {
  if (is_utf16(text)) {
    storage = from_utf16(text, is_big_endian(text));
    text = storage;
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text;
}

}  // namespace maskwright::grammar
