// A run as one page that needs no other file.
#pragma once

#include <string>

#include "conformance/report/report.h"

namespace maskwright::conformance {

/// One page that runs no script and loads nothing.
std::string to_html(const Report& report);

}  // namespace maskwright::conformance
