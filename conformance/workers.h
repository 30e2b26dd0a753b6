// Runs tasks in child processes, so that one that crashes or hangs costs only itself.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>

namespace maskwright::conformance {

struct WorkerOptions {
  std::size_t jobs = 0;  ///< Zero uses every core.
  std::chrono::duration<double> timeout{60};
};

struct TaskEnd {
  enum class Kind : std::uint8_t { kDone, kCrashed, kTimedOut };

  Kind kind;
  std::string text;  ///< What the task returned, or else how its process ended.
};

/// Calls `task` in a child, and then `on_end` here, for each number below `count`. It forks, so no
/// other thread may hold a lock that a task needs. Throws Error (kIo) if no child can start.
void run_in_workers(std::size_t count, const WorkerOptions& options,
                    const std::function<std::string(std::size_t)>& task,
                    const std::function<void(std::size_t, TaskEnd)>& on_end);

}  // namespace maskwright::conformance
