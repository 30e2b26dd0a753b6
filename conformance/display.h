// Puts figures into words, and makes text from schemas and samples safe to show.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

namespace maskwright::conformance {

inline constexpr std::size_t kWhole = std::string_view::npos;

std::string replaced(std::string_view text,
                     std::initializer_list<std::pair<char, std::string_view>> replacements);

/// Writes control characters and bytes that are not UTF-8 as \xNN, but keeps line breaks and tabs.
/// Cuts the text after about `most` bytes, and says so.
std::string printable(std::string_view text, std::size_t most = kWhole);

/// As printable(), but on one line.
std::string one_line(std::string_view text, std::size_t most = kWhole);

/// As printable(), for the content or a quoted attribute of an XML or HTML element.
std::string markup(std::string_view text, std::size_t most = kWhole);

/// A grammar's error ends in two more lines: the text at fault, and a caret beneath it.
struct Excerpted {
  explicit Excerpted(std::string_view message);

  std::string_view reason;
  std::string_view excerpt;  ///< Empty if there is none.
};

/// To three figures, such as "1.25 ms".
std::string duration_text(double microseconds);

/// Such as "1 case" or "2 cases".
std::string counted(std::size_t count, const std::string& noun);

}  // namespace maskwright::conformance
