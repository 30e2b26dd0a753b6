#include "model/system.h"

#include <fcntl.h>
#include <sched.h>
#include <sys/file.h>
#include <unicode/unistr.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <iostream>
#include <sstream>
#include <system_error>
#include <thread>
#include <utility>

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

std::size_t usable_cores() {
  cpu_set_t allowed;
  std::size_t cores = sched_getaffinity(0, sizeof allowed, &allowed) == 0
                          ? CPU_COUNT(&allowed)
                          : std::thread::hardware_concurrency();
  std::size_t quota = 0;
  std::size_t period = 0;
  if (std::ifstream("/sys/fs/cgroup/cpu.max") >> quota >> period && period > 0) {
    cores = std::min(cores, quota / period);
  }
  return std::max<std::size_t>(cores, 1);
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
  std::string bytes = std::move(buffer).str();
  if (bytes.starts_with("\xEF\xBB\xBF")) return bytes.substr(3);
  if (!bytes.starts_with("\xFF\xFE") && !bytes.starts_with("\xFE\xFF")) return bytes;
  std::string text;
  icu::UnicodeString(bytes.data(), static_cast<std::int32_t>(bytes.size()), "UTF-16")
      .toUTF8String(text);
  return text;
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
