#include "grammar/base/work_meter.h"

namespace maskwright::grammar {

void WorkMeter::check() {
  limit_.check(spent_);
  next_check_ = limit_.most;
  if (observer_ != nullptr) observer_->on_long_compile();
}

}  // namespace maskwright::grammar
