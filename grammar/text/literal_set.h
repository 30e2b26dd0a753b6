// A sorted list of byte strings that serves as their trie, since the strings with a given prefix
// are a range of the list. In `cat`, `cow`, `dog`, the byte `c` narrows the range to the first two,
// and `o` then to the second.
//
// There is nothing to build but the sort, and a step is two binary searches.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/text/ascii_set.h"

namespace maskwright::grammar {

struct LiteralRange {
  std::uint32_t first = 0;
  std::uint32_t end = 0;

  bool is_empty() const { return first == end; }
  bool operator==(const LiteralRange&) const = default;
};

class LiteralSet {
 public:
  LiteralSet() = default;
  /// `texts` is sorted, without duplicates.
  explicit LiteralSet(std::span<const std::string> texts) {
    starts_.reserve(texts.size() + 1);
    for (const std::string& text : texts) {
      bytes_ += text;
      longest_ = std::max(longest_, text.size());
      starts_.push_back(static_cast<std::uint32_t>(bytes_.size()));
    }
    ascii_held_ = AsciiSet::of(bytes_);
    is_ascii_ = std::ranges::all_of(bytes_, [](unsigned char byte) { return byte < 0x80; });
  }

  std::uint32_t size() const { return static_cast<std::uint32_t>(starts_.size() - 1); }
  std::string_view operator[](std::uint32_t index) const {
    return {bytes_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }
  std::size_t longest() const { return longest_; }
  /// The ASCII bytes that occur anywhere in the strings.
  const AsciiSet& ascii_held() const { return ascii_held_; }
  bool may_hold(std::uint8_t byte) const {
    return byte >= 0x80 ? !is_ascii_ : ascii_held_.contains(byte);
  }
  LiteralRange all() const { return {0, size()}; }

  // In the rest, the strings of `range` share their first `depth` bytes.

  /// Whether the range's first string has exactly `depth` bytes, and so ends here.
  bool ends_at(LiteralRange range, std::size_t depth) const {
    return !range.is_empty() && byte_at(range.first, depth) < 0;
  }

  /// The strings whose next byte is `byte`.
  LiteralRange narrow(LiteralRange range, std::size_t depth, std::uint8_t byte) const {
    if (range.end - range.first == 1)
      return byte_at(range.first, depth) == byte ? range : LiteralRange{};
    range.first = first_above(range, depth, byte - 1);
    return {range.first, first_above(range, depth, byte)};
  }

  /// Calls visit(byte) for each byte that comes next in some of the strings.
  template <class Visit>
  void for_each_next(LiteralRange range, std::size_t depth, Visit visit) const {
    while (!range.is_empty()) {
      const int byte = byte_at(range.first++, depth);
      if (byte < 0) continue;
      visit(static_cast<std::uint8_t>(byte));
      if (!range.is_empty() && byte_at(range.first, depth) == byte)
        range.first = first_above(range, depth, byte);
    }
  }

  bool contains(std::string_view text) const {
    LiteralRange range = all();
    for (std::size_t depth = 0; depth < text.size(); ++depth)
      range = narrow(range, depth, text[depth]);
    return ends_at(range, text.size());
  }

  std::size_t memory_bytes() const { return sizeof(*this) + bytes_.size() + 4 * starts_.size(); }

 private:
  int byte_at(std::uint32_t index, std::size_t depth) const {
    const std::size_t at = starts_[index] + depth;
    return at < starts_[index + 1] ? static_cast<unsigned char>(bytes_[at]) : -1;
  }

  std::uint32_t first_above(LiteralRange range, std::size_t depth, int byte) const {
    while (!range.is_empty()) {
      const std::uint32_t middle = range.first + (range.end - range.first) / 2;
      if (byte_at(middle, depth) > byte) {
        range.end = middle;
      } else {
        range.first = middle + 1;
      }
    }
    return range.first;
  }

  std::string bytes_;
  std::vector<std::uint32_t> starts_{0};
  std::size_t longest_ = 0;
  AsciiSet ascii_held_;
  bool is_ascii_ = true;
};

}  // namespace maskwright::grammar
