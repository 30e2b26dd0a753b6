#include "grammar/limits.h"

#include <string>
#include <utility>

#include "maskwright/error.h"

namespace maskwright::grammar {
namespace {

thread_local WorkObserver* observer_of_thread = nullptr;

}  // namespace

void Limit::fail() const {
  throw ConstraintError(ErrorCode::kLimit, "",
                        "past the limit of " + std::to_string(most) + " " + std::string(unit));
}

WorkObserver::WorkObserver() : outer_(std::exchange(observer_of_thread, this)) {}
WorkObserver::~WorkObserver() { observer_of_thread = outer_; }
WorkObserver* WorkObserver::current() { return observer_of_thread; }

void WorkMeter::check() {
  limit_.check(spent_);
  next_check_ = limit_.most;
  if (observer_ != nullptr) observer_->on_long_compile();
}

}  // namespace maskwright::grammar
