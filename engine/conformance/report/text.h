// Reports for a terminal.
#pragma once

#include <string>

#include "engine/conformance/check.h"
#include "engine/conformance/report/report.h"

namespace maskwright::conformance {

/// The worst failures, and then the counts.
std::string to_text(const Report& report);
std::string to_text(const Check& check);

}  // namespace maskwright::conformance
