// The standard formats, checked by plain code.
#pragma once

#include <string_view>
#include <vector>

#include "conformance/validator/validator.h"

namespace maskwright::conformance {

std::vector<std::string_view> format_names();

/// Any text is valid under an unknown format. `text` is valid UTF-8.
Verdict check_format(std::string_view format, std::string_view text);

}  // namespace maskwright::conformance
