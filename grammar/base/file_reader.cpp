#include "grammar/base/file_reader.h"

#include <unistd.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <system_error>

namespace maskwright::grammar {
namespace {

std::string system_message() { return std::generic_category().message(errno); }

}  // namespace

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

}  // namespace maskwright::grammar
