// Makes text from schemas and samples safe to show.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

namespace maskwright::conformance {

inline constexpr std::size_t kWhole = std::string_view::npos;

/// Writes control characters and bytes that are not UTF-8 as \xNN, but keeps line breaks and tabs.
/// Cuts the text after about `most` bytes, and says so.
std::string printable(std::string_view text, std::size_t most = kWhole);

/// As printable(), but on one line.
std::string one_line(std::string_view text, std::size_t most = kWhole);

/// As printable(), for the content or a quoted attribute of an XML or HTML element.
std::string markup(std::string_view text, std::size_t most = kWhole);

}  // namespace maskwright::conformance
