// Reads files that may be gzipped.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace maskwright::grammar {

/// Reads a file piece by piece, and unpacks gzip. The path "-" stands for standard input.
class FileReader {
 public:
  explicit FileReader(const std::filesystem::path& path);

  /// Returns false, and appends nothing, at the end or after an error.
  bool append_to(std::string& text);
  /// Empty unless reading has failed.
  const std::string& error() const { return error_; }

 private:
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string error_;
};

}  // namespace maskwright::grammar
