#include "grammar/base/work_meter.h"

#include <utility>

namespace maskwright::grammar {
namespace {

thread_local WorkObserver* observer_of_thread = nullptr;

}  // namespace

WorkObserver::WorkObserver() : outer_(std::exchange(observer_of_thread, this)) {}
WorkObserver::~WorkObserver() { observer_of_thread = outer_; }
WorkObserver* WorkObserver::current() { return observer_of_thread; }

void WorkMeter::check() {
  limit_.check(spent_);
  next_check_ = limit_.most;
  if (observer_ != nullptr) observer_->on_long_compile();
}

}  // namespace maskwright::grammar
