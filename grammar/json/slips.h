// Names the usual reasons why text that was meant as JSON is not.
#pragma once

#include <cstddef>
#include <string_view>

namespace maskwright::grammar {

/// Advice for a syntax error whose last byte is at `offset`. Empty if there is none.
std::string_view likely_slip(std::string_view text, std::size_t offset);

}  // namespace maskwright::grammar
