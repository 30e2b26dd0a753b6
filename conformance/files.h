// Reading and writing the files of the offline tools.
#pragma once

#include <filesystem>
#include <memory>
#include <string>
#include <string_view>

struct gzFile_s;  // NOLINT(readability-identifier-naming): zlib's name.

namespace maskwright::conformance {

/// In lower case, and whatever comes before a final ".gz".
std::string extension(const std::filesystem::path& path);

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

struct FileContent {
  std::string text;   ///< As much as could be read.
  std::string error;  ///< Empty if that was all of it.
};

/// All that a FileReader gives.
FileContent try_to_read(const std::filesystem::path& path);

/// As try_to_read(), but throws Error (kIo).
std::string read_file(const std::filesystem::path& path);

/// Both make the file's folder if need be, and throw Error (kIo).
void write_file(const std::filesystem::path& path, std::string_view text);
void check_writable(const std::filesystem::path& path);

}  // namespace maskwright::conformance
