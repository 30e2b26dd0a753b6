// Keeps fork() from copying a cache in the middle of a change.
//
// A child has only the thread that forked. A lock that another thread held would stay locked, and a
// compile that it had begun would never end. So fork() first waits until no thread has a guard.
#pragma once

#include <atomic>
#include <mutex>

namespace maskwright::fsm {

/// Guards may nest. A thread that has one must not fork, or wait for a thread that has none.
class ForkGuard {
 public:
  ForkGuard() { enter(); }
  ForkGuard(const ForkGuard&) = delete;
  ForkGuard& operator=(const ForkGuard&) = delete;
  ~ForkGuard() { leave(); }

  static void enter();
  static void leave();
};

/// No child process finds it locked.
class GuardedMutex {
 public:
  void lock() {
    ForkGuard::enter();
    mutex_.lock();
  }
  void unlock() {
    mutex_.unlock();
    ForkGuard::leave();
  }

 private:
  std::mutex mutex_;
};

/// No child process finds it half done. If it throws, the next call tries again.
class GuardedOnce {
 public:
  template <class Work>
  void run(Work work) {
    if (is_done_) return;
    const std::scoped_lock lock(mutex_);
    if (!is_done_) work();
    is_done_ = true;
  }

 private:
  GuardedMutex mutex_;
  std::atomic<bool> is_done_ = false;
};

}  // namespace maskwright::fsm
