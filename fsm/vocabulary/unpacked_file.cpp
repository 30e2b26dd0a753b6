#include "fsm/vocabulary/unpacked_file.h"

#include <cstdint>
#include <utility>

namespace maskwright::fsm {

void refuse_file(const std::filesystem::path& file, const std::string& reason, ErrorCode code) {
  throw Error(code, file.string() + ": " + reason);
}

// To a FileReader, a bare "-" is standard input.
UnpackedFile::UnpackedFile(const std::filesystem::path& path)
    : path_(path), reader_(path == "-" ? "./-" : path) {}

std::string_view UnpackedFile::peek(std::size_t size) {
  while (bytes_.size() - taken_ < size && read_more()) {
  }
  return std::string_view(bytes_).substr(taken_, size);
}

std::string_view UnpackedFile::take(std::size_t size) {
  const std::string_view bytes = peek(size);
  taken_ += bytes.size();
  return bytes;
}

std::string UnpackedFile::rest() && {
  // simdjson needs spare bytes after a text, and would copy one that has none.
  constexpr std::size_t kRoomForPadding = 256;
  std::error_code not_regular;
  const std::uintmax_t size = std::filesystem::file_size(path_, not_regular);
  if (!not_regular && size < kMostBytes) bytes_.reserve(size + kRoomForPadding);
  while (read_more()) {
  }
  bytes_.erase(0, taken_);
  return std::move(bytes_);
}

bool UnpackedFile::read_more() {
  const bool has_more = reader_.append_to(bytes_);
  if (!reader_.error().empty())
    refuse_file(path_, "the file cannot be read: " + reader_.error(), ErrorCode::kIo);
  if (bytes_.size() > kMostBytes) {
    refuse_file(path_,
                "it holds more than " + std::to_string(kMostBytes >> 20U) +
                    " MiB, which is too much for a tokenizer",
                ErrorCode::kLimit);
  }
  return has_more;
}

}  // namespace maskwright::fsm
