#include "fsm/text/wording.h"

#include <algorithm>

#include "grammar/text/spelling.h"

namespace maskwright::fsm {
namespace {

constexpr std::size_t kLongestQuote = 40;

/// Escapes control characters, and all that is not ASCII if the text is not valid UTF-8.
std::string printable(std::string_view text) {
  constexpr std::string_view kDigits = "0123456789ABCDEF";
  const bool is_utf8 = grammar::decode_utf8(text).has_value();
  std::string shown;
  for (const unsigned char byte : text) {
    if (byte >= 0x80 ? is_utf8 : byte >= ' ' && byte != 0x7F) {
      shown += static_cast<char>(byte);
    } else {
      shown += {'\\', 'x', kDigits[byte / 16], kDigits[byte % 16]};
    }
  }
  return shown;
}

bool continues_character(char byte) { return (byte & 0xC0) == 0x80; }

}  // namespace

std::string quote(std::string_view text) {
  std::size_t first = text.size() - std::min(text.size(), kLongestQuote);
  while (first > 0 && first + 1 < text.size() && continues_character(text[first])) ++first;
  return (first > 0 ? "`..." : "`") + printable(text.substr(first)) + "`";
}

std::string byte_class(const ByteSet& bytes) {
  const auto has = [&](int byte) { return bytes.contains(static_cast<std::uint8_t>(byte)); };
  std::string ranges;
  for (int first = 0; first < 256; ++first) {
    if (!has(first)) continue;
    int last = first;
    while (last < 255 && has(last + 1)) ++last;
    ranges += static_cast<char>(first);
    if (last > first + 1) ranges += '-';
    if (last > first) ranges += static_cast<char>(last);
    first = last;
  }
  return "[" + printable(ranges) + "]";
}

std::string either(std::vector<std::string> options) {
  if (options.size() > kMostListed) {
    options.resize(kMostListed);
    options.emplace_back("others");
  }
  std::string list;
  for (std::size_t i = 0; i < options.size(); ++i)
    list += (i == 0 ? "" : i + 1 < options.size() ? ", " : " or ") + options[i];
  return list;
}

std::string_view first_character(std::string_view text) {
  std::size_t size = 1;
  while (size < text.size() && continues_character(text[size])) ++size;
  return text.substr(0, size);
}

}  // namespace maskwright::fsm
