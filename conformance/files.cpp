#include "conformance/files.h"

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "grammar/base/file_reader.h"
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
  grammar::FileReader file(path);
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
