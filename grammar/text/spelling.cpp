#include "grammar/text/spelling.h"

#include <bit>

namespace maskwright::grammar {
namespace {

constexpr std::string_view kEscapeLetters = "\"\\bfnrt/";
constexpr std::string_view kEscapedChars = "\"\\\b\f\n\r\t/";
constexpr std::string_view kHexDigits = "0123456789abcdef";
constexpr std::uint8_t kUnitEscapeSize = 6;  // \uXXXX

bool has_short_escape(char32_t c) {
  return c < 0x80 && c != '/' && kEscapedChars.find(static_cast<char>(c)) != std::string_view::npos;
}

void append_utf8(char32_t c, std::string& out) {
  if (c < 0x80) {
    out += static_cast<char>(c);
    return;
  }
  const unsigned continuations = 1U + (c >= 0x800 ? 1U : 0U) + (c >= 0x10000 ? 1U : 0U);
  out += static_cast<char>((0xFF80U >> continuations) | (c >> (6 * continuations)));
  for (unsigned i = continuations; i-- > 0;)
    out += static_cast<char>(0x80U | (c >> (6 * i) & 0x3FU));
}

}  // namespace

int hex_value(char32_t c) {
  if (c >= '0' && c <= '9') return static_cast<int>(c - '0');
  const char32_t lower = c | 0x20U;
  return lower >= 'a' && lower <= 'f' ? static_cast<int>(lower - 'a' + 10) : -1;
}

void spell(char32_t c, Spelling spelling, std::string& out) {
  if (spelling == Spelling::kBare || (c >= ' ' && c != '"' && c != '\\')) {
    append_utf8(c, out);
  } else if (has_short_escape(c)) {
    out += {'\\', kEscapeLetters[kEscapedChars.find(static_cast<char>(c))]};
  } else {
    out += {'\\', 'u', '0', '0', kHexDigits[c >> 4U], kHexDigits[c & 0xFU]};
  }
}

std::string spell(std::string_view text, Spelling spelling) {
  const auto is_escaped = [](unsigned char c) { return c < ' ' || c == '"' || c == '\\'; };
  if (std::ranges::none_of(text, is_escaped)) return std::string(text);
  std::string out;
  for (const char c : text) {
    if (is_escaped(c)) {
      spell(static_cast<unsigned char>(c), spelling, out);
    } else {
      out += c;
    }
  }
  return out;
}

std::optional<std::u32string> decode_utf8(std::string_view text) {
  std::u32string chars;
  CharReader reader;
  for (const char byte : text) {
    const CharReader::Result result = reader.feed(byte, Spelling::kBare);
    if (result == CharReader::Result::kRefused) return std::nullopt;
    if (result == CharReader::Result::kComplete) chars += reader.character();
  }
  if (reader.pending() > 0) return std::nullopt;
  return chars;
}

std::span<const SpelledRange> CharReader::spelled_ranges(Spelling spelling) {
  static constexpr auto kBare = std::to_array<SpelledRange>({{{0, 0x7F}, 1},
                                                             {{0x80, 0x7FF}, 2},
                                                             {{0x800, 0xD7FF}, 3},
                                                             {{0xE000, 0xFFFF}, 3},
                                                             {{0x10000, kLastCodePoint}, 4}});
  static constexpr auto kInString = std::to_array<SpelledRange>({{{0, 0x07}, 6},
                                                                 {{'\b', '\n'}, 2},
                                                                 {{'\v', '\v'}, 6},
                                                                 {{'\f', '\r'}, 2},
                                                                 {{0x0E, 0x1F}, 6},
                                                                 {{' ', '!'}, 1},
                                                                 {{'"', '"'}, 2},
                                                                 {{'#', '['}, 1},
                                                                 {{'\\', '\\'}, 2},
                                                                 {{']', 0x7F}, 1},
                                                                 kBare[1],
                                                                 kBare[2],
                                                                 kBare[3],
                                                                 kBare[4]});
  if (spelling == Spelling::kBare) return kBare;
  return kInString;
}

CharReader::Result CharReader::feed_sequence(std::uint8_t byte, Spelling spelling) {
  if (size_ == 0) {
    const int leading_ones = std::countl_one(byte);
    if (byte != '\\' && (byte < 0xC2 || byte > 0xF4)) return Result::kRefused;
    value_ = byte == '\\' ? 0 : byte & (0x7FU >> leading_ones);
    utf8_size_ = static_cast<std::uint8_t>(leading_ones);
    size_ = 1;
    canonical_ = true;
    return Result::kPartial;
  }
  if (utf8_size_ > 0) return feed_utf8(byte);
  const Result result = feed_escape(byte);
  return canonical_ || spelling == Spelling::kAnyEscape ? result : Result::kRefused;
}

CharReader::Result CharReader::feed_utf8(std::uint8_t byte) {
  if ((byte & 0xC0U) != 0x80) return Result::kRefused;
  value_ = value_ << 6U | (byte & 0x3FU);
  if (++size_ == utf8_size_) return complete(value_);
  // The second byte settles overlong forms, surrogates and code points past the last.
  const CharRange chars = possible_chars();
  const char32_t least = utf8_size_ == 3 ? 0x800 : 0x10000;
  const bool valid =
      chars.first >= least && chars.first <= kLastCodePoint && !is_surrogate(chars.first);
  return valid ? Result::kPartial : Result::kRefused;
}

CharReader::Result CharReader::feed_escape(std::uint8_t byte) {
  const unsigned position = size_++ % kUnitEscapeSize;
  if (position > 1) return feed_hex_digit(byte);
  if (static_cast<char>(byte) == (position == 0 ? '\\' : 'u')) return Result::kPartial;
  const std::size_t letter = kEscapeLetters.find(static_cast<char>(byte));
  if (size_ != 2 || letter == std::string_view::npos) return Result::kRefused;
  canonical_ = byte != '/';
  return complete(kEscapedChars[letter]);
}

CharReader::Result CharReader::feed_hex_digit(std::uint8_t byte) {
  const int digit = hex_value(byte);
  if (digit < 0) return Result::kRefused;
  value_ = value_ << 4U | digit;
  const unsigned digits_left = (2U * kUnitEscapeSize - size_) % kUnitEscapeSize;
  const char32_t first = value_ << (4 * digits_left) & 0xFFFFU;
  const char32_t last = first | ((1U << (4 * digits_left)) - 1);
  canonical_ = canonical_ && first < ' ' && static_cast<char>(byte) == kHexDigits[digit];
  if (size_ > kUnitEscapeSize) {
    if (last < kFirstLowSurrogate || first > kLastSurrogate) return Result::kRefused;
    return digits_left > 0 ? Result::kPartial : complete(join_surrogates(value_ >> 16U, first));
  }
  if (first >= kFirstLowSurrogate && last <= kLastSurrogate) return Result::kRefused;
  if (digits_left > 0 || is_surrogate(first)) return Result::kPartial;
  canonical_ = canonical_ && !has_short_escape(first);
  return complete(first);
}

CharReader::Result CharReader::complete(char32_t c) {
  value_ = c;
  size_ = 0;
  utf8_size_ = 0;
  return Result::kComplete;
}

std::uint32_t CharReader::bytes_to_finish_escape() const {
  if (size_ == 1) return 1;
  const bool is_pair =
      size_ >= kUnitEscapeSize || is_surrogate(value_ << (4U * (kUnitEscapeSize - size_)));
  return (is_pair ? 2 : 1) * kUnitEscapeSize - size_;
}

CharRange CharReader::possible_chars() const {
  if (size_ == 0) return {0, kLastCodePoint};
  if (in_escape() && size_ <= 2) return {0, 0x7F};
  const unsigned open_bits = in_escape() ? 4U * (kUnitEscapeSize - std::min(size_, kUnitEscapeSize))
                                         : 6U * (utf8_size_ - size_);
  return {value_ << open_bits, ((value_ + 1) << open_bits) - 1};
}

bool CharReader::could_spell(const SpelledRange& range) const {
  if (size_ == 0) return true;
  if (!in_escape()) return range.chars.first >= 0x80 && range.bytes == utf8_size_;
  return canonical_ && range.chars.first < 0x80 && range.bytes > (size_ == 1 ? 1 : 2);
}

}  // namespace maskwright::grammar
