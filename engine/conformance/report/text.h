// Reports for a terminal.
#pragma once

#include <cstddef>
#include <string>

#include "engine/conformance/check.h"
#include "engine/conformance/report/report.h"

namespace maskwright::conformance {

/// The worst failures, and then the counts.
std::string to_text(const Report& report);
std::string to_text(const Check& check);

/// To three figures, such as "1.25 ms".
std::string duration_text(double microseconds);

/// Such as "1 case" or "2 cases".
std::string counted(std::size_t count, const std::string& noun);

}  // namespace maskwright::conformance
