// Keeps one request's compiles from crowding out the model and the other requests.
#pragma once

#include <cstddef>
#include <functional>
#include <mutex>
#include <utility>

#include "grammar/base/work_meter.h"

namespace maskwright::server {

/// Watches the compiles of one request. Short ones, which are nearly all, never wait. Long ones
/// take turns, so together they hold one core and one compile's memory.
class CompileTurn final : public grammar::WorkObserver {
 public:
  /// `check_wanted`, unless it is empty, is called during long compiles, and ends them by throwing.
  CompileTurn(std::mutex& long_compiles, std::function<void()> check_wanted)
      : turn_(long_compiles, std::defer_lock), check_wanted_(std::move(check_wanted)) {}

  /// Call before each compile, with the bytes that it will read. Throws ConstraintError once the
  /// request has done the work that one compile may do.
  void begin(std::size_t bytes) { grammar::limits::kWork.check(steps_ += bytes); }
  bool is_exhausted() const { return steps_ > grammar::limits::kWork.most; }

 private:
  void on_long_compile() override { turn_.lock(); }
  void on_progress() override {
    if (check_wanted_) check_wanted_();
  }
  void on_compile_end(std::size_t steps) noexcept override {
    steps_ += steps;
    if (turn_.owns_lock()) turn_.unlock();
  }

  std::unique_lock<std::mutex> turn_;
  std::function<void()> check_wanted_;
  std::size_t steps_ = 0;
};

}  // namespace maskwright::server
