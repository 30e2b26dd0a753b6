// The standard formats, checked by plain code.
#pragma once

#include <string_view>

#include "engine/conformance/validator.h"

namespace maskwright::conformance {

/// Any text is valid under an unknown format. `text` is valid UTF-8.
Verdict check_format(std::string_view format, std::string_view text);

}  // namespace maskwright::conformance
