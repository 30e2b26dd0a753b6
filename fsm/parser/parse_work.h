// Counts the work of a parser's tables. It throws only at points where the tables are consistent.
#pragma once

#include <cstddef>

#include "grammar/base/work_meter.h"

namespace maskwright::fsm {

class ParseWork {
 public:
  /// While this lives, the work is charged to the meter, which may be null.
  class Charging {
   public:
    Charging(ParseWork& work, grammar::WorkMeter* meter) : work_(work) { work.meter_ = meter; }
    Charging(const Charging&) = delete;
    Charging& operator=(const Charging&) = delete;
    ~Charging() { work_.meter_ = nullptr; }

   private:
    ParseWork& work_;
  };

  /// Never throws, so it is safe in the middle of a change to a table.
  void owe(std::size_t steps) noexcept {
    if (meter_ != nullptr) meter_->owe(steps);
  }
  /// It throws if the meter has run out.
  void spend(std::size_t steps) { grammar::spend(meter_, steps); }

 private:
  grammar::WorkMeter* meter_ = nullptr;
};

}  // namespace maskwright::fsm
