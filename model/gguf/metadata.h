// A GGUF file's metadata. llama.cpp's own interface leaves out arrays, and fills in guesses.
#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <optional>
#include <span>
#include <string_view>

struct gguf_context;

namespace maskwright::model {

/// A key that holds another type than the one asked for counts as absent.
class GgufMetadata {
 public:
  /// Throws Error.
  explicit GgufMetadata(const std::filesystem::path& path);

  bool flag(const char* key) const;                               ///< False if absent.
  std::string_view text(const char* key) const;                   ///< Empty if absent.
  std::span<const std::int32_t> integers(const char* key) const;  ///< Empty if absent.
  std::optional<std::uint32_t> count(const char* key) const;
  /// Whether it is one of several parts. A merged file may have kept the name of a part.
  bool is_split() const;
  /// Also looks in the other parts of a split file.
  bool has_tensor(const char* name) const;

 private:
  std::filesystem::path path_;
  std::unique_ptr<gguf_context, void (*)(gguf_context*)> gguf_;
};

}  // namespace maskwright::model
