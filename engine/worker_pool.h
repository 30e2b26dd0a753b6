// Threads that help a caller through a loop of very short iterations.
//
// Waking a thread takes as long as dozens of iterations, so the caller never waits for one to wake.
// It opens the loop, and claims a few iterations at a time from a shared counter, as does each
// worker that arrives while the loop is open. It then closes the loop, and waits for those inside.
#pragma once

#include <sys/types.h>

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

namespace maskwright::engine {

/// Safe on any thread.
class WorkerPool {
 public:
  using Body = std::function<void(std::size_t)>;

  /// A child of fork() has the pool but not its threads, so there it is never destroyed.
  static std::shared_ptr<WorkerPool> create(std::size_t workers);

  /// Calls `body` with each number below `count`. If calls throw, this throws what one of them
  /// threw, once none is running.
  void for_each(std::size_t count, const Body& body);

 private:
  class Loop;

  WorkerPool();
  ~WorkerPool();

  bool is_in_own_process() const;
  void work();

  pid_t process_;
  std::vector<std::thread> workers_;
  std::mutex caller_;  // Held by the one caller that the workers serve.

  std::mutex mutex_;
  std::condition_variable wake_;
  Loop* open_loop_ = nullptr;
  std::uint64_t loops_opened_ = 0;
  bool is_stopping_ = false;
  std::atomic<int> inside_ = 0;  // Rises only under the mutex, while a loop is open.
};

}  // namespace maskwright::engine
