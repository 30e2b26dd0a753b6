// Sets of bytes, exact and coarse.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <string_view>

#include "grammar/text/ascii_set.h"

namespace maskwright::fsm {

/// A bit for each ASCII punctuation mark, each kind of whitespace and each letter in either case,
/// one for the digits, and one for all else.
using ByteClasses = std::uint64_t;

inline constexpr std::array<ByteClasses, 256> kClassOfByte = [] {
  constexpr std::string_view kOwnClass =
      "abcdefghijklmnopqrstuvwxyz0 \t\r\n!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
  std::array<ByteClasses, 256> classes{};
  for (int byte = 0; byte < 256; ++byte) {
    int alike = byte >= 'A' && byte <= 'Z' ? byte - 'A' + 'a' : byte;
    if (byte >= '0' && byte <= '9') alike = '0';
    const std::size_t place = kOwnClass.find(static_cast<char>(alike));
    classes[byte] = ByteClasses{1} << (place == std::string_view::npos ? kOwnClass.size() : place);
  }
  return classes;
}();

class ByteSet {
 public:
  constexpr ByteSet() = default;
  constexpr explicit ByteSet(std::string_view bytes) {
    for (const char byte : bytes) insert(byte);
  }
  /// With `is_wide`, also the bytes of all other characters.
  constexpr ByteSet(const grammar::AsciiSet& ascii, bool is_wide)
      : words_{ascii.bits[0], ascii.bits[1], is_wide ? ~Word{0} : 0, is_wide ? kLeadBytes : 0} {}

  static constexpr ByteSet of_text() { return {grammar::AsciiSet::all(), true}; }

  constexpr void insert(std::uint8_t byte) { words_[byte / 64] |= Word{1} << (byte % 64U); }
  constexpr void erase(std::uint8_t byte) { words_[byte / 64] &= ~(Word{1} << (byte % 64U)); }
  constexpr bool contains(std::uint8_t byte) const {
    return (words_[byte / 64] >> (byte % 64U) & 1U) != 0;
  }
  constexpr bool intersects(const ByteSet& other) const {
    Word shared = 0;
    for (unsigned i = 0; i < words_.size(); ++i) shared |= words_[i] & other.words_[i];
    return shared != 0;
  }
  int size() const {
    int count = 0;
    for (const Word word : words_) count += word == 0 ? 0 : std::popcount(word);
    return count;
  }

  template <class Visit>
  void for_each(Visit visit) const {
    for (unsigned i = 0; i < words_.size(); ++i) {
      for (Word word = words_[i]; word != 0; word &= word - 1)
        visit(static_cast<std::uint8_t>(64 * i + std::countr_zero(word)));
    }
  }

  /// Of the bytes that text can hold.
  ByteClasses classes() const {
    ByteClasses result = words_[2] != 0 || (words_[3] & kLeadBytes) != 0 ? kClassOfByte[0x80] : 0;
    ByteSet({{words_[0], words_[1]}}, false).for_each([&](std::uint8_t byte) {
      result |= kClassOfByte[byte];
    });
    return result;
  }

  constexpr ByteSet& operator|=(const ByteSet& other) {
    for (unsigned i = 0; i < words_.size(); ++i) words_[i] |= other.words_[i];
    return *this;
  }
  constexpr ByteSet& operator&=(const ByteSet& other) {
    for (unsigned i = 0; i < words_.size(); ++i) words_[i] &= other.words_[i];
    return *this;
  }
  bool operator==(const ByteSet&) const = default;

 private:
  using Word = std::uint64_t;
  /// 0xC0 to 0xF7.
  static constexpr Word kLeadBytes = (Word{1} << 56U) - 1;

  std::array<Word, 4> words_{};
};

}  // namespace maskwright::fsm
