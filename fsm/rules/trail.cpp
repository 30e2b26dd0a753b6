#include "fsm/rules/trail.h"

#include <ranges>

namespace maskwright::fsm {

using grammar::kNone;

std::vector<Span> Trails::spans(std::uint32_t trail, const grammar::Rules& rules,
                                std::size_t length) const {
  std::vector<Step> passed;
  for (; trail != kNone; trail = steps_[trail].previous) {
    if (steps_[trail].mark != kNone) passed.push_back(steps_[trail]);
  }
  std::vector<Span> found;
  std::vector<std::size_t> open;
  for (const Step& step : std::views::reverse(passed)) {
    const grammar::Mark& mark = rules.marks[step.mark];
    const std::size_t marker = step.offset - mark.marker_size;
    if (mark.opens) {
      open.push_back(found.size());
      found.push_back({rules.strings[mark.name], marker, step.offset, length, length});
      continue;
    }
    Span& span = found[open.back()];
    open.pop_back();
    span.content_end = marker;
    span.end = step.offset;
    span.complete = true;
  }
  return found;
}

/// A step comes after those that it extends, and kNone + 1 is before them all.
std::size_t Trails::parting(std::uint32_t a, std::uint32_t b, std::size_t length) const {
  while (a != b) {
    std::uint32_t& later = a + 1 > b + 1 ? a : b;
    if (steps_[later].mark != kNone) length = std::min(length, steps_[later].offset);
    later = steps_[later].previous;
  }
  return length;
}

}  // namespace maskwright::fsm
