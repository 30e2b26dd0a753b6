// Reading and writing the files of the offline tools.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace maskwright::conformance {

/// In lower case, and whatever comes before a final ".gz".
std::string extension(const std::filesystem::path& path);

struct FileContent {
  std::string text;   ///< As much as could be read.
  std::string error;  ///< Empty if that was all of it.
};

/// All that a grammar::FileReader gives.
FileContent try_to_read(const std::filesystem::path& path);

/// As try_to_read(), but throws Error (kIo).
std::string read_file(const std::filesystem::path& path);

/// Both make the file's folder if need be, and throw Error (kIo).
void write_file(const std::filesystem::path& path, std::string_view text);
void check_writable(const std::filesystem::path& path);

}  // namespace maskwright::conformance
