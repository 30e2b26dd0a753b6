// A run in the XML that CI servers read.
#pragma once

#include <string>

#include "conformance/report/report.h"

namespace maskwright::conformance {

/// JUnit XML, with a test suite for each file.
std::string to_junit(const Report& report);

}  // namespace maskwright::conformance
