#include "conformance/files.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <memory>
#include <system_error>

#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

std::string system_message() { return std::generic_category().message(errno); }

void write(const std::filesystem::path& path, std::string_view text, std::ios::openmode mode) {
  std::error_code ignored;  // Opening the file says what is wrong.
  std::filesystem::create_directories(path.parent_path(), ignored);
  std::ofstream file(path, std::ios::binary | mode);
  file << text << std::flush;
  if (!file) throw Error(ErrorCode::kIo, "cannot write " + path.string() + ": " + system_message());
}

}  // namespace

std::string extension(const std::filesystem::path& path) {
  std::string name = path.filename().string();
  for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return (name.ends_with(".gz") ? std::filesystem::path(name).stem() : std::filesystem::path(name))
      .extension()
      .string();
}

FileContent try_to_read(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = std::size_t{2} << 30U;
  const std::unique_ptr<gzFile_s, int (*)(gzFile)> file(
      path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose);
  if (!file) return {.error = system_message()};

  FileContent content;
  std::array<char, 1U << 16U> chunk{};
  int status = Z_OK;
  for (int size = 1; size > 0 && status == Z_OK;) {
    size = gzread(file.get(), chunk.data(), chunk.size());
    gzerror(file.get(), &status);  // The next read may forget that the data ended early.
    content.text.append(chunk.data(), std::max(size, 0));
    if (content.text.size() > kMostBytes) return {.error = "it holds more than 2 GiB; split it"};
  }
  if (status != Z_OK) {
    content.error = status == Z_ERRNO ? system_message() : "the gzip data is cut short or damaged";
  }
  return content;
}

std::string read_file(const std::filesystem::path& path) {
  FileContent content = try_to_read(path);
  if (content.error.empty()) return std::move(content.text);
  throw Error(ErrorCode::kIo, "cannot read " + path.string() + ": " + content.error);
}

void write_file(const std::filesystem::path& path, std::string_view text) {
  write(path, text, std::ios::trunc);
}

void check_writable(const std::filesystem::path& path) {
  std::error_code ignored;
  const bool existed = std::filesystem::exists(std::filesystem::symlink_status(path, ignored));
  write(path, "", std::ios::app);
  if (!existed) std::filesystem::remove(path, ignored);
}

}  // namespace maskwright::conformance
