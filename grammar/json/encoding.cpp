// JSON, YAML, grammars and templates start with an ASCII character, so a zero byte beside it means
// UTF-16. No library call can replace that test: simdjson takes only UTF-8, LibYAML and iconv need
// a byte-order mark, and ICU is not there at run time. The standard library does the conversion.
#include "grammar/json/encoding.h"

#include <locale>

namespace maskwright::grammar {
namespace {

bool is_big_endian(std::string_view text) {
  return text.starts_with("\xFE\xFF") || (text.size() > 1 && text[0] == 0);
}

std::u16string code_units(std::string_view bytes) {
  const std::size_t high = is_big_endian(bytes) ? 0 : 1;
  const auto byte = [&](std::size_t at) { return static_cast<unsigned char>(bytes[at]); };
  std::u16string units;
  for (std::size_t at = 0; at + 1 < bytes.size(); at += 2) {
    units += static_cast<char16_t>(byte(at + high) << 8U | byte(at + 1 - high));
  }
  return units;
}

/// A broken unit becomes a byte that is not UTF-8, so that a parser refuses only its line.
std::string from_utf16(std::string_view bytes) {
  constexpr char8_t kBroken = 0xFF;
  const auto& codec =
      std::use_facet<std::codecvt<char16_t, char8_t, std::mbstate_t>>(std::locale::classic());
  const std::u16string units = code_units(bytes);
  std::u8string text(3 * units.size() + 1, 0);
  const char16_t* in = units.data();
  const char16_t* const end = in + units.size();
  char8_t* out = text.data();
  for (std::mbstate_t state{}; in != end; ++in) {
    codec.out(state, in, end, in, out, text.data() + text.size(), out);
    if (in == end) break;
    *out++ = kBroken;
  }
  if (bytes.size() % 2 != 0) *out++ = kBroken;
  return {text.data(), out};
}

}  // namespace

bool is_utf16(std::string_view text) {
  return is_big_endian(text) || text.starts_with("\xFF\xFE") || (text.size() > 1 && text[1] == 0);
}

std::string_view as_utf8(std::string_view text, std::string& storage) {
  constexpr std::string_view kByteOrderMark = "\xEF\xBB\xBF";
  if (is_utf16(text)) {
    storage = from_utf16(text);
    text = storage;
  }
  if (text.starts_with(kByteOrderMark)) text.remove_prefix(kByteOrderMark.size());
  return text;
}

}  // namespace maskwright::grammar
