#include "engine/generation/helper_thread.h"

#include <utility>

namespace maskwright::generation {

HelperThread::HelperThread(std::function<void()> work)
    : work_(std::move(work)), thread_([this](const std::stop_token& stop) { serve(stop); }) {}

void HelperThread::start() {
  const std::lock_guard lock(mutex_);
  is_busy_ = true;
  changed_.notify_all();
}

std::exception_ptr HelperThread::wait() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return !is_busy_; });
  return failure_;
}

void HelperThread::serve(const std::stop_token& stop) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, stop, [&] { return is_busy_; })) {
    lock.unlock();
    std::exception_ptr failure;
    try {
      work_();
    } catch (...) {
      failure = std::current_exception();
    }
    lock.lock();
    failure_ = failure;
    is_busy_ = false;
    changed_.notify_all();
  }
}

}  // namespace maskwright::generation
