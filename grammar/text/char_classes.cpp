// Groups the code points into classes that some sets cannot tell apart, so that a DFA needs one
// column for each class. The sets `[a-z]` and `[a-f0-9]` give `[a-f]`, `[g-z]`, `[0-9]` and the
// rest.
//
// The ends of the sets' ranges cut the code points into intervals, which all start with one label.
// Each set in turn gives new labels to the intervals inside it. So two intervals share a label only
// if no set so far tells them apart. The cost is the number of intervals inside each set, summed.
#include "grammar/text/char_classes.h"

#include <utility>

#include "grammar/base/interner.h"

namespace maskwright::grammar {

CharClasses::CharClasses(std::vector<char32_t> starts, std::span<const std::uint64_t> labels)
    : starts_(std::move(starts)), examples_{kFirstSurrogate} {
  ListInterner<std::uint64_t> numbers;
  classes_.reserve(labels.size());
  for (std::size_t i = 0; i < labels.size(); ++i) {
    const CharClass char_class =
        is_surrogate(starts_[i]) ? kSurrogates : 1 + numbers.intern(labels.subspan(i, 1));
    if (char_class == examples_.size()) examples_.push_back(starts_[i]);
    classes_.push_back(char_class);
    for (char32_t c = starts_[i]; c < starts_[i + 1] && c < 0x80; ++c) {
      ascii_[c] = static_cast<std::uint8_t>(char_class);
    }
  }
}

CharClasses CharClasses::separating(std::span<const CharSet> sets, WorkMeter& work) {
  std::vector<char32_t> starts{0, kFirstSurrogate, kLastSurrogate + 1, kLastCodePoint + 1};
  for (const CharSet& set : sets) {
    for (const CharRange range : set.ranges())
      starts.insert(starts.end(), {range.first, range.last + 1});
  }
  sort_unique(starts);

  // Each set gives a new label to the intervals inside it: one for each label that they had.
  std::vector<std::uint64_t> labels(starts.size() - 1, 0);
  std::vector<std::uint64_t> successor{0};
  for (const CharSet& set : sets) {
    const std::uint64_t first_new = successor.size();
    for (const CharRange range : set.ranges()) {
      std::size_t i = std::ranges::lower_bound(starts, range.first) - starts.begin();
      for (; starts[i] <= range.last; ++i) {
        work.spend(1);
        if (successor[labels[i]] < first_new) {
          successor[labels[i]] = successor.size();
          successor.push_back(0);
        }
        labels[i] = successor[labels[i]];
      }
    }
  }
  return {std::move(starts), labels};
}

CharClasses CharClasses::refining(const CharClasses& a, const CharClasses& b) {
  std::vector<char32_t> starts;
  std::ranges::set_union(a.starts_, b.starts_, std::back_inserter(starts));
  std::vector<std::uint64_t> labels(starts.size() - 1);
  for (std::size_t i = 0; i < labels.size(); ++i) {
    labels[i] = std::uint64_t{a.of(starts[i])} << 32U | b.of(starts[i]);
  }
  return {std::move(starts), labels};
}

}  // namespace maskwright::grammar
