#include "model/gguf/metadata.h"

#include <gguf.h>

#include <algorithm>
#include <fstream>
#include <string>

#include "maskwright/error.h"
#include "model/gguf/split.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

gguf_context* open_gguf(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  if (!file) throw io_error("read", path);
  std::string magic(4, '\0');
  file.read(magic.data(), std::ssize(magic));
  if (magic != GGUF_MAGIC) {
    const char* hint = path.extension() == ".safetensors" ? "; name its folder instead" : "";
    throw Error(ErrorCode::kInvalid, path.string() + " is not a GGUF file" + hint);
  }
  gguf_context* gguf = gguf_init_from_file(path.c_str(), {.no_alloc = true});
  if (gguf == nullptr) throw Error(ErrorCode::kInvalid, path.string() + " is damaged or cut short");
  return gguf;
}

/// Negative if absent. ggml aborts when a value is read as the wrong type.
std::int64_t find(const gguf_context* gguf, const char* key, gguf_type type) {
  const std::int64_t index = gguf_find_key(gguf, key);
  return index >= 0 && gguf_get_kv_type(gguf, index) == type ? index : -1;
}

}  // namespace

GgufMetadata::GgufMetadata(const std::filesystem::path& path)
    : path_(path), gguf_(open_gguf(path), gguf_free) {}

bool GgufMetadata::flag(const char* key) const {
  const std::int64_t index = find(gguf_.get(), key, GGUF_TYPE_BOOL);
  return index >= 0 && gguf_get_val_bool(gguf_.get(), index);
}

std::string_view GgufMetadata::text(const char* key) const {
  const std::int64_t index = find(gguf_.get(), key, GGUF_TYPE_STRING);
  return index >= 0 ? gguf_get_val_str(gguf_.get(), index) : "";
}

std::span<const std::int32_t> GgufMetadata::integers(const char* key) const {
  const std::int64_t index = find(gguf_.get(), key, GGUF_TYPE_ARRAY);
  if (index < 0 || gguf_get_arr_type(gguf_.get(), index) != GGUF_TYPE_INT32) return {};
  return {static_cast<const std::int32_t*>(gguf_get_arr_data(gguf_.get(), index)),
          gguf_get_arr_n(gguf_.get(), index)};
}

std::optional<std::uint32_t> GgufMetadata::count(const char* key) const {
  const std::int64_t index = find(gguf_.get(), key, GGUF_TYPE_UINT32);
  return index >= 0 ? std::optional(gguf_get_val_u32(gguf_.get(), index)) : std::nullopt;
}

bool GgufMetadata::is_split() const {
  const std::int64_t index = find(gguf_.get(), "split.count", GGUF_TYPE_UINT16);
  return index >= 0 && gguf_get_val_u16(gguf_.get(), index) > 1;
}

bool GgufMetadata::has_tensor(const char* name) const {
  if (!is_split()) return gguf_find_tensor(gguf_.get(), name) >= 0;
  return std::ranges::any_of(split_parts(path_), [&](const std::string& part) {
    return gguf_find_tensor(GgufMetadata(part).gguf_.get(), name) >= 0;
  });
}

}  // namespace maskwright::model
