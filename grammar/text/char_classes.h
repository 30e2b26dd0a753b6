// A partition of the code points into classes that an automaton does not tell apart.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "grammar/base/work_meter.h"
#include "grammar/text/char_set.h"

namespace maskwright::grammar {

using CharClass = std::uint32_t;

class CharClasses {
 public:
  /// Surrogates are not characters. They have a class of their own, which nothing may match.
  static constexpr CharClass kSurrogates = 0;

  /// The coarsest partition in which each of `sets` is a union of classes.
  static CharClasses separating(std::span<const CharSet> sets, WorkMeter& work);
  /// The coarsest partition that refines both.
  static CharClasses refining(const CharClasses& a, const CharClasses& b);

  std::uint32_t size() const { return static_cast<std::uint32_t>(examples_.size()); }
  CharClass of(char32_t c) const { return c < 0x80 ? ascii_[c] : classes_[interval_of(c)]; }
  char32_t example(CharClass char_class) const { return examples_[char_class]; }

  /// Calls visit(part, its class) for the parts of `chars`, in order.
  template <class Visit>
  void for_each_part(CharRange chars, Visit visit) const {
    for (std::size_t i = interval_of(chars.first); starts_[i] <= chars.last; ++i) {
      visit(CharRange{std::max(starts_[i], chars.first),
                      std::min<char32_t>(starts_[i + 1] - 1, chars.last)},
            classes_[i]);
    }
  }

  std::size_t memory_bytes() const { return sizeof(*this) + 12 * starts_.size(); }
  bool operator==(const CharClasses&) const = default;

 private:
  /// Intervals with equal labels make one class.
  CharClasses(std::vector<char32_t> starts, std::span<const std::uint64_t> labels);

  std::size_t interval_of(char32_t c) const {
    return std::ranges::upper_bound(starts_, c) - starts_.begin() - 1;
  }

  std::vector<char32_t> starts_;  // Of each interval, then one past the last code point.
  std::vector<CharClass> classes_;
  std::vector<char32_t> examples_;
  std::array<std::uint8_t, 0x80> ascii_{};  // Classes are numbered in order, so these are small.
};

}  // namespace maskwright::grammar
