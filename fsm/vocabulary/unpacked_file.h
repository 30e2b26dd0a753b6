// The bytes of a tokenizer's file, which may be gzipped. It is read once, and only as far as is
// asked, so it may be a pipe, or a GGUF file with gigabytes of tensors after its vocabulary.
#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

#include "grammar/base/file_reader.h"
#include "maskwright/error.h"

namespace maskwright::fsm {

[[noreturn]] void refuse_file(const std::filesystem::path& file, const std::string& reason,
                              ErrorCode code = ErrorCode::kInvalid);

/// Each read throws Error: kIo if it fails, and kLimit past kMostBytes.
class UnpackedFile {
 public:
  /// Far beyond any tokenizer. It keeps a small gzipped file from filling the memory.
  static constexpr std::size_t kMostBytes = std::size_t{256} << 20U;

  explicit UnpackedFile(const std::filesystem::path& path);

  const std::filesystem::path& path() const { return path_; }

  /// The next `size` bytes, or fewer at the end. They last until the next call.
  std::string_view peek(std::size_t size);
  /// The same, and moves past them.
  std::string_view take(std::size_t size);
  std::string rest() &&;

 private:
  /// Returns false at the end.
  bool read_more();

  std::filesystem::path path_;
  grammar::FileReader reader_;
  std::string bytes_;
  std::size_t taken_ = 0;
};

}  // namespace maskwright::fsm
