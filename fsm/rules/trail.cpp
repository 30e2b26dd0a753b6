#include "fsm/rules/trail.h"

#include <algorithm>

namespace maskwright::fsm {

using grammar::kNone;

std::vector<PassedMark> Trails::marks(std::uint32_t trail) const {
  std::vector<PassedMark> passed;
  for (; trail != kNone; trail = steps_[trail].previous) {
    if (steps_[trail].mark != kNone) passed.push_back({steps_[trail].mark, steps_[trail].offset});
  }
  std::ranges::reverse(passed);
  return passed;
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

/// Unlike parting(), it stops at the first mark that only one trail has, which keeps it quick.
bool Trails::have_same_marks(std::uint32_t a, std::uint32_t b) const {
  while (a != b) {
    std::uint32_t& later = a + 1 > b + 1 ? a : b;
    if (steps_[later].mark != kNone) return false;
    later = steps_[later].previous;
  }
  return true;
}

}  // namespace maskwright::fsm
