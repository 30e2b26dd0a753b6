#include "conformance/files.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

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

FileReader::FileReader(const std::filesystem::path& path)
    : file_(path == "-" ? gzdopen(dup(STDIN_FILENO), "rb") : gzopen(path.c_str(), "rb"), gzclose),
      error_(file_ ? "" : system_message()) {}

bool FileReader::append_to(std::string& text) {
  if (!error_.empty()) return false;
  std::array<char, 1U << 16U> chunk{};
  const int size = gzread(file_.get(), chunk.data(), chunk.size());
  int status = Z_OK;
  gzerror(file_.get(), &status);  // The next read may forget that the data ended early.
  if (status != Z_OK) {
    error_ = status == Z_ERRNO ? system_message() : "the gzip data is cut short or damaged";
  }
  text.append(chunk.data(), std::max(size, 0));
  return size > 0;
}

FileContent try_to_read(const std::filesystem::path& path) {
  constexpr std::size_t kMostBytes = std::size_t{2} << 30U;
  FileReader file(path);
  std::string text;
  while (file.append_to(text)) {
    if (text.size() > kMostBytes) return {.error = "it holds more than 2 GiB; split it"};
  }
  return {std::move(text), file.error()};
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
