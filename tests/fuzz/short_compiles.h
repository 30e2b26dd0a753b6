// Under sanitizers a compile can take a minute to reach the work limit.
#pragma once

#include "grammar/base/work_meter.h"

namespace maskwright::fuzz {

/// Refuses the compiles that become long.
class ShortCompiles final : public grammar::WorkObserver {
  void on_long_compile() override { grammar::limits::kWork.fail(); }
  void on_compile_end(std::size_t /*steps*/) noexcept override {}
};

}  // namespace maskwright::fuzz
