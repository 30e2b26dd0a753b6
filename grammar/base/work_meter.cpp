#include "grammar/base/work_meter.h"

#include <utility>

namespace maskwright::grammar {

void WorkMeter::check() {
  limit_.check(spent_);
  next_check_ = std::min(spent_ + WorkObserver::kLongCompile, limit_.most);
  if (observer_ == nullptr) return;
  if (!std::exchange(is_long_, true)) observer_->on_long_compile();
  observer_->on_progress();
}

}  // namespace maskwright::grammar
