// A set of Unicode code points.
#pragma once

#include <algorithm>
#include <compare>
#include <initializer_list>
#include <span>
#include <vector>

namespace maskwright::grammar {

inline constexpr char32_t kLastCodePoint = 0x10FFFF;
inline constexpr char32_t kFirstSurrogate = 0xD800;
inline constexpr char32_t kFirstLowSurrogate = 0xDC00;
inline constexpr char32_t kLastSurrogate = 0xDFFF;

inline bool is_surrogate(char32_t c) { return c >= kFirstSurrogate && c <= kLastSurrogate; }

inline char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high - kFirstSurrogate) << 10U) + (low - kFirstLowSurrogate);
}

/// Both ends are included.
struct CharRange {
  char32_t first = 0;
  char32_t last = 0;

  auto operator<=>(const CharRange&) const = default;
};

class CharSet {
 public:
  CharSet() = default;
  /// The ranges may overlap, and come in any order.
  explicit CharSet(std::vector<CharRange> ranges);
  CharSet(std::initializer_list<CharRange> ranges) : CharSet(std::vector(ranges)) {}

  static CharSet of(char32_t c) { return {CharRange{c, c}}; }
  static CharSet all() { return {CharRange{0, kLastCodePoint}}; }
  /// What `\s` matches in ECMA-262.
  static const CharSet& whitespace();

  /// Sorted, and neither overlapping nor adjacent.
  std::span<const CharRange> ranges() const { return ranges_; }
  bool contains(char32_t c) const;
  bool contains(CharRange chars) const;
  CharSet complement() const;
  CharSet intersection(const CharSet& other) const;

  /// Calls visit(part) for the parts of `chars` that are in the set, in order.
  template <class Visit>
  void for_each_within(CharRange chars, Visit&& visit) const {
    for (auto range = std::ranges::lower_bound(ranges_, chars.first, {}, &CharRange::last);
         range != ranges_.end() && range->first <= chars.last; ++range)
      visit(CharRange{std::max(range->first, chars.first), std::min(range->last, chars.last)});
  }

  auto operator<=>(const CharSet&) const = default;

 private:
  std::vector<CharRange> ranges_;
};

}  // namespace maskwright::grammar
