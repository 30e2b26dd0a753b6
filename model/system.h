// The operating system's files, locks and environment. Failures throw Error, which names the file.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "maskwright/error.h"

namespace maskwright::model {

/// Empty if it is not set.
std::string environment_variable(const char* name);

/// $XDG_CACHE_HOME, or else ~/.cache.
std::filesystem::path user_cache_folder();

/// "cannot ACTION PATH: " and the reason that errno holds.
Error io_error(const std::string& action, const std::filesystem::path& path);

/// Letters, digits, '-', '_' and '.' (but not first): safe as one part of a path or of a URL.
bool is_plain_name(std::string_view name);

/// As UTF-8 without a byte-order mark, also if an editor saved it with one or as UTF-16.
std::string read_text_file(const std::filesystem::path& path);

/// Flushes `finished` to disk and renames it, so that `target` is never seen half written.
void publish(const std::filesystem::path& finished, const std::filesystem::path& target);

/// Waits for other processes that hold the same file. The lock ends with its holder.
class FileLock {
 public:
  explicit FileLock(const std::filesystem::path& path);
  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;
  ~FileLock();

 private:
  int descriptor_;
};

}  // namespace maskwright::model
