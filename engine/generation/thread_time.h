// The processor time that this thread has used.
#pragma once

#include <chrono>
#include <ctime>

namespace maskwright::generation {

/// It does not count the time for which other threads had the core.
inline std::chrono::nanoseconds thread_time() {
  timespec time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &time);
  return std::chrono::seconds(time.tv_sec) + std::chrono::nanoseconds(time.tv_nsec);
}

}  // namespace maskwright::generation
