// Counts heap bytes as the allocator hands them out, by replacing operator new and delete.
#pragma once

#include <cstdint>

namespace maskwright::bench {

/// Counts while it lives, so that timed code pays nothing. There may be one at a time. A block
/// counts with the allocator's padding and header.
class HeapMeter {
 public:
  HeapMeter();
  HeapMeter(const HeapMeter&) = delete;
  HeapMeter& operator=(const HeapMeter&) = delete;
  ~HeapMeter();

  /// Allocated less freed, since the meter was made.
  std::int64_t bytes() const;
  std::int64_t peak_bytes() const;
};

}  // namespace maskwright::bench
