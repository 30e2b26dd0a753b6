// Reports for a terminal.
#pragma once

#include <span>
#include <string>

#include "conformance/check.h"
#include "conformance/report/report.h"

namespace maskwright::conformance {

/// The worst failures, and then the counts.
std::string to_text(const Report& report);
std::string to_text(const Check& check);

/// Grouped by reason. Empty if nothing was skipped.
std::string to_text(std::span<const Skipped> skipped);

}  // namespace maskwright::conformance
