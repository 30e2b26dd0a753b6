// A set of numbers below 128.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <string_view>

namespace maskwright::grammar {

struct AsciiSet {
  std::array<std::uint64_t, 2> bits{};

  static constexpr AsciiSet all() { return {{~std::uint64_t{0}, ~std::uint64_t{0}}}; }
  static constexpr AsciiSet of(std::string_view chars) {
    AsciiSet set;
    for (const char c : chars) set.insert(c);
    return set;
  }

  /// Larger numbers are ignored.
  constexpr void insert(std::uint8_t c) {
    if (c < 0x80) bits[c / 64] |= std::uint64_t{1} << (c % 64U);
  }
  constexpr bool contains(std::uint8_t c) const {
    return c < 0x80 && (bits[c / 64] >> (c % 64U) & 1U) != 0;
  }

  constexpr AsciiSet& operator|=(const AsciiSet& other) {
    return *this = {{bits[0] | other.bits[0], bits[1] | other.bits[1]}};
  }
  auto operator<=>(const AsciiSet&) const = default;
};

}  // namespace maskwright::grammar
