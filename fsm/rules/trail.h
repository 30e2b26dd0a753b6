// The marks that each reading of an output has passed, from which its spans are rebuilt.
//
// Readings share their past, so the trails are a tree, and a trail is the id of its last step.
#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "fsm/json/arena.h"
#include "grammar/rules/rules.h"

namespace maskwright::fsm {

struct PassedMark {
  std::uint32_t mark;
  std::size_t offset;
};

class Trails {
 public:
  /// `mark` is kNone for the start of a value.
  std::uint32_t extend(std::uint32_t trail, std::uint32_t mark, std::size_t offset) {
    steps_.push({trail, mark, offset});
    return steps_.size() - 1;
  }
  std::uint32_t size() const { return steps_.size(); }
  void truncate(std::uint32_t size) { steps_.truncate(size); }

  /// In order.
  std::vector<PassedMark> marks(std::uint32_t trail) const;
  /// For a trail that is in a value.
  std::size_t value_start(std::uint32_t trail) const { return steps_[trail].offset; }
  /// The offset of the first mark that only one of the trails has, or else `length`.
  std::size_t parting(std::uint32_t a, std::uint32_t b, std::size_t length) const;
  /// Whether neither has passed a mark since they parted.
  bool have_same_marks(std::uint32_t a, std::uint32_t b) const;

 private:
  struct Step {
    std::uint32_t previous;
    std::uint32_t mark;
    std::size_t offset;
  };

  Arena<Step> steps_;
};

}  // namespace maskwright::fsm
