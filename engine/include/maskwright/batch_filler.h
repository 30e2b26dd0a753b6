// The masks of many matchers at once, on several threads.
#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "maskwright/matcher.h"

namespace maskwright {

namespace engine {
class WorkerPool;
}

/// A handle to threads that sleep between calls: cheap to copy, and safe to share. A call works
/// alone while another has the threads, and so does every call in a child of fork().
class BatchFiller {
 public:
  static constexpr std::size_t kMostThreads = 256;

  /// `threads` counts the caller's. Throws Error unless it is from 1 to kMostThreads.
  explicit BatchFiller(std::size_t threads);

  /// Calls fill_mask() on each matcher, with its row of the matrix `masks`. The row of a null
  /// matcher allows everything. Throws Error if a matcher appears twice or a row has the wrong
  /// length; some rows may be written by then, and the matchers are as they were.
  void fill_masks(std::span<Matcher* const> matchers, std::span<MaskWord> masks) const;

 private:
  std::shared_ptr<engine::WorkerPool> pool_;
};

}  // namespace maskwright
