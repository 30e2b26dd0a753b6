#include "model/system.h"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>
#include <utility>

#include "grammar/json/encoding.h"

namespace maskwright::model {

std::string environment_variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::filesystem::path user_cache_folder() {
  if (std::string cache = environment_variable("XDG_CACHE_HOME"); !cache.empty()) return cache;
  const std::filesystem::path home = environment_variable("HOME");
  if (home.empty()) throw Error(ErrorCode::kIo, "set HOME or XDG_CACHE_HOME, to cache models in");
  return home / ".cache";
}

Error io_error(const std::string& action, const std::filesystem::path& path) {
  const std::string reason = std::generic_category().message(errno);
  return {ErrorCode::kIo, "cannot " + action + " " + path.string() + ": " + reason};
}

bool is_plain_name(std::string_view name) {
  constexpr std::string_view kAllowed =
      "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.";
  return !name.empty() && name[0] != '.' && name.find_first_not_of(kAllowed) == name.npos;
}

std::string read_text_file(const std::filesystem::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) throw io_error("read", path);
  std::ostringstream buffer;
  buffer << file.rdbuf();
  std::string converted;
  return std::string(grammar::as_utf8(buffer.view(), converted));
}

void publish(const std::filesystem::path& finished, const std::filesystem::path& target) {
  const int descriptor = open(finished.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) throw io_error("open", finished);
  const bool flushed = fsync(descriptor) == 0 || errno == EINVAL;  // Some file systems have none.
  close(descriptor);
  if (!flushed || rename(finished.c_str(), target.c_str()) != 0) throw io_error("write", target);
}

FileLock::FileLock(const std::filesystem::path& path)
    : descriptor_(open(path.c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666)) {
  if (descriptor_ < 0) throw io_error("write", path);
  if (flock(descriptor_, LOCK_EX | LOCK_NB) == 0) return;
  if (errno == EWOULDBLOCK) std::cerr << "Waiting for another process that prepares this model\n";
  while (flock(descriptor_, LOCK_EX) != 0) {
    if (errno == EINTR) continue;
    close(descriptor_);
    throw io_error("lock", path);
  }
}

FileLock::~FileLock() { close(descriptor_); }

}  // namespace maskwright::model
