// The terminals that `%import common` offers.
#pragma once

#include <cstddef>
#include <string_view>

#include "grammar/notations/scanner.h"

namespace maskwright::grammar {

/// The terminal's regex, in Rust's syntax. Fails at `offset` if there is no such terminal.
std::string_view common_pattern(const Scanner& in, std::size_t offset, std::string_view name);

}  // namespace maskwright::grammar
