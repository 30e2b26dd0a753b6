// Counts the work of a compile, so that a hostile input is refused after a bounded time.
#pragma once

#include <algorithm>
#include <cstddef>

#include "grammar/base/limits.h"

namespace maskwright::grammar {

/// Follows the progress of the compiles that it is passed to. A server uses it to let only a few
/// long compiles run at once, and to limit the total work of a request that has many.
class WorkObserver {
 public:
  /// Few real schemas take this much.
  static constexpr std::size_t kLongCompile = 2'000'000;

  WorkObserver(const WorkObserver&) = delete;
  WorkObserver& operator=(const WorkObserver&) = delete;

  /// Called when a compile passes kLongCompile steps. It may wait.
  virtual void on_long_compile() = 0;
  /// Called then, and after each kLongCompile more. What it throws ends the compile.
  virtual void on_progress() {}
  virtual void on_compile_end(std::size_t steps) noexcept = 0;

 protected:
  WorkObserver() = default;
  ~WorkObserver() = default;
};

/// Counts the work of one compile or one mask, in steps of a few nanoseconds. A byte of text that
/// is copied or compared is a step.
class WorkMeter {
 public:
  explicit WorkMeter(WorkObserver* observer = nullptr, Limit limit = limits::kWork)
      : observer_(observer), limit_(limit) {}
  WorkMeter(const WorkMeter&) = delete;
  WorkMeter& operator=(const WorkMeter&) = delete;
  ~WorkMeter() {
    if (observer_ != nullptr) observer_->on_compile_end(spent_);
  }

  void spend(std::size_t steps) {
    spent_ += steps;
    if (spent_ > next_check_) check();
  }
  /// Counts the steps but never throws. If they pass the limit, the next spend() throws.
  void owe(std::size_t steps) noexcept { spent_ += steps; }
  std::size_t spent() const { return spent_; }
  bool is_exhausted() const { return spent_ > limit_.most; }

 private:
  void check();

  WorkObserver* observer_;
  Limit limit_;
  std::size_t spent_ = 0;
  std::size_t next_check_ = std::min(WorkObserver::kLongCompile, limit_.most);
  bool is_long_ = false;
};

/// For code whose work is not always counted. Does nothing if the meter is null.
inline void spend(WorkMeter* meter, std::size_t steps) {
  if (meter != nullptr) meter->spend(steps);
}

}  // namespace maskwright::grammar
