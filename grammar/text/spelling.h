// How characters are written as bytes, bare or inside a JSON string, and read back byte by byte.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "grammar/text/char_set.h"

namespace maskwright::grammar {

enum class Spelling : std::uint8_t {
  kBare,       ///< UTF-8.
  kCanonical,  ///< UTF-8, with the shortest escape for a quote, a backslash or a control character.
  kAnyEscape,  ///< As kCanonical, but any character may be written as any escape that JSON has.
};

/// Appends the shortest spelling of `c`.
void spell(char32_t c, Spelling spelling, std::string& out);

/// The shortest spelling of UTF-8 text.
std::string spell(std::string_view text, Spelling spelling);

/// Nothing if `text` is not UTF-8.
std::optional<std::u32string> decode_utf8(std::string_view text);

/// The value of a hexadecimal digit, or -1.
int hex_value(char32_t c);

/// Characters whose shortest spellings have the same size.
struct SpelledRange {
  CharRange chars;
  std::uint8_t bytes;
};

/// Reads one character at a time. A byte is refused unless some character is spelled that way.
class CharReader {
 public:
  enum class Result : std::uint8_t { kRefused, kPartial, kComplete };

  /// After kRefused the reader is of no further use.
  Result feed(std::uint8_t byte, Spelling spelling) {
    const bool stands_alone = byte < 0x80 && (spelling == Spelling::kBare ||
                                              (byte >= ' ' && byte != '"' && byte != '\\'));
    if (size_ > 0 || !stands_alone) return feed_sequence(byte, spelling);
    value_ = byte;
    canonical_ = true;
    return Result::kComplete;
  }

  /// The character that the last feed() completed.
  char32_t character() const { return value_; }
  /// Whether the bytes so far spell it, or start to spell one, in the kCanonical way.
  bool is_canonical() const { return canonical_; }
  /// How many bytes of an unfinished character were read.
  std::uint8_t pending() const { return size_; }
  bool in_escape() const { return size_ > 0 && utf8_size_ == 0; }
  /// The fewest bytes that finish an escape, where any escape is allowed.
  std::uint32_t bytes_to_finish_escape() const;

  /// Calls visit(chars, bytes_left) for the characters whose shortest spelling starts with the
  /// pending bytes. With none pending, that is every character.
  template <class Visit>
  void for_each_candidate(Spelling spelling, Visit visit) const {
    const CharRange possible = possible_chars();
    for (const SpelledRange& range : spelled_ranges(spelling)) {
      const CharRange chars{std::max(range.chars.first, possible.first),
                            std::min(range.chars.last, possible.last)};
      if (chars.first <= chars.last && could_spell(range)) visit(chars, range.bytes - size_);
    }
  }

  bool operator==(const CharReader&) const = default;

 private:
  static std::span<const SpelledRange> spelled_ranges(Spelling spelling);

  Result feed_sequence(std::uint8_t byte, Spelling spelling);
  Result feed_utf8(std::uint8_t byte);
  Result feed_escape(std::uint8_t byte);
  Result feed_hex_digit(std::uint8_t byte);
  Result complete(char32_t c);
  CharRange possible_chars() const;
  bool could_spell(const SpelledRange& range) const;

  char32_t value_ = 0;
  std::uint8_t size_ = 0;
  std::uint8_t utf8_size_ = 0;  // Of the whole sequence. Zero in an escape.
  bool canonical_ = true;
};

}  // namespace maskwright::grammar
