// A thread that does one piece of work at a time, while its owner does another.
#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

namespace maskwright::generation {

class HelperThread {
 public:
  explicit HelperThread(std::function<void()> work);

  /// Runs the work once. The last run must be over.
  void start();

  /// Returns when no run is under way, with what the last one threw.
  std::exception_ptr wait();

 private:
  void serve(const std::stop_token& stop);

  std::function<void()> work_;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  bool is_busy_ = false;
  std::exception_ptr failure_;

  std::jthread thread_;  // Last, so that it stops before the rest is destroyed.
};

}  // namespace maskwright::generation
