// Splits JSON Lines into numbered lines, for `check`, `conform` and `batch` alike.
#pragma once

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <string_view>

#include "conformance/files.h"
#include "grammar/base/file_reader.h"

namespace maskwright::conformance {

struct NumberedLine {
  std::size_t number = 0;  ///< From 1. Blank lines count.
  std::string_view text;   ///< Without its end and the blanks before that.
};

/// A line ends at LF, with any CRs before it, or at a CR alone.
class LineReader {
 public:
  /// `text` is UTF-8, and must outlive the reader.
  explicit LineReader(std::string_view text) : rest_(text) {}
  /// The file may be gzipped. UTF-8 is read as it is needed, and UTF-16 is converted in memory.
  explicit LineReader(const std::filesystem::path& path);
  LineReader(const LineReader&) = delete;
  LineReader& operator=(const LineReader&) = delete;

  /// The next line that is not blank. Its text lasts until the next call. Throws Error (kIo) if
  /// the file cannot be read.
  std::optional<NumberedLine> next();
  std::size_t lines_read() const { return lines_read_; }

 private:
  void read_to_a_line_feed();

  std::filesystem::path path_;
  std::optional<grammar::FileReader> file_;  ///< Absent once all of it has been read.
  std::string buffer_;
  std::string_view rest_;
  std::size_t lines_read_ = 0;
};

}  // namespace maskwright::conformance
