#include "grammar/text/char_set.h"

#include <algorithm>
#include <utility>

namespace maskwright::grammar {

CharSet::CharSet(std::vector<CharRange> ranges) : ranges_(std::move(ranges)) {
  std::ranges::sort(ranges_);
  std::size_t kept = 0;
  for (const CharRange range : ranges_) {
    if (kept > 0 && range.first <= ranges_[kept - 1].last + 1) {
      ranges_[kept - 1].last = std::max(ranges_[kept - 1].last, range.last);
    } else {
      ranges_[kept++] = range;
    }
  }
  ranges_.resize(kept);
}

const CharSet& CharSet::whitespace() {
  static const CharSet set{{'\t', '\r'},     {' ', ' '},       {0xA0, 0xA0},     {0x1680, 0x1680},
                           {0x2000, 0x200A}, {0x2028, 0x2029}, {0x202F, 0x202F}, {0x205F, 0x205F},
                           {0x3000, 0x3000}, {0xFEFF, 0xFEFF}};
  return set;
}

bool CharSet::contains(char32_t c) const { return contains(CharRange{c, c}); }

bool CharSet::contains(CharRange chars) const {
  const auto range = std::ranges::lower_bound(ranges_, chars.last, {}, &CharRange::last);
  return range != ranges_.end() && range->first <= chars.first;
}

CharSet CharSet::intersection(const CharSet& other) const {
  CharSet both;
  for (const CharRange range : ranges_)
    other.for_each_within(range, [&](CharRange part) { both.ranges_.push_back(part); });
  return both;
}

CharSet CharSet::complement() const {
  CharSet gaps;
  char32_t next = 0;
  for (const CharRange range : ranges_) {
    if (range.first > next) gaps.ranges_.push_back({next, range.first - 1});
    next = range.last + 1;
  }
  if (next <= kLastCodePoint) gaps.ranges_.push_back({next, kLastCodePoint});
  return gaps;
}

}  // namespace maskwright::grammar
