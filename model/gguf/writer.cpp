#include "model/gguf/writer.h"

#include <ggml-cpp.h>

#include <cerrno>
#include <fstream>
#include <system_error>
#include <utility>

#include "maskwright/error.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

ggml_type storage_type(const GgufTensor& tensor, Precision precision) {
  const bool whole_blocks = tensor.columns % ggml_blck_size(GGML_TYPE_Q8_0) == 0;
  return precision == Precision::kQ8 && tensor.rows > 1 && whole_blocks ? GGML_TYPE_Q8_0
                                                                        : GGML_TYPE_F32;
}

void append(std::ofstream& file, const std::vector<char>& bytes) {
  file.write(bytes.data(), std::ssize(bytes));
}

}  // namespace

GgufWriter::GgufWriter(Precision precision)
    : precision_(precision), gguf_(gguf_init_empty(), gguf_free) {}

void GgufWriter::set_bool(const std::string& key, bool value) {
  gguf_set_val_bool(gguf_.get(), key.c_str(), value);
}

void GgufWriter::set_count(const std::string& key, std::size_t value) {
  gguf_set_val_u32(gguf_.get(), key.c_str(), static_cast<std::uint32_t>(value));
}

void GgufWriter::set_float(const std::string& key, double value) {
  gguf_set_val_f32(gguf_.get(), key.c_str(), static_cast<float>(value));
}

void GgufWriter::set_string(const std::string& key, const std::string& value) {
  gguf_set_val_str(gguf_.get(), key.c_str(), value.c_str());
}

void GgufWriter::set_integers(const std::string& key, std::span<const std::int32_t> values) {
  gguf_set_arr_data(gguf_.get(), key.c_str(), GGUF_TYPE_INT32, values.data(), values.size());
}

void GgufWriter::set_floats(const std::string& key, std::span<const float> values) {
  gguf_set_arr_data(gguf_.get(), key.c_str(), GGUF_TYPE_FLOAT32, values.data(), values.size());
}

void GgufWriter::set_strings(const std::string& key, std::span<const std::string> values) {
  std::vector<const char*> pointers;
  pointers.reserve(values.size());
  for (const std::string& value : values) pointers.push_back(value.c_str());
  gguf_set_arr_str(gguf_.get(), key.c_str(), pointers.data(), pointers.size());
}

void GgufWriter::add_tensor(GgufTensor tensor) {
  // The GGUF context copies the description, so this arena only has to outlive the call.
  const ggml_context_ptr arena(ggml_init({.mem_size = ggml_tensor_overhead(), .no_alloc = true}));
  ggml_tensor* description = ggml_new_tensor_2d(arena.get(), storage_type(tensor, precision_),
                                                static_cast<std::int64_t>(tensor.columns),
                                                static_cast<std::int64_t>(tensor.rows));
  ggml_set_name(description, tensor.name.c_str());
  gguf_add_tensor(gguf_.get(), description);
  tensors_.push_back(std::move(tensor));
}

void GgufWriter::write(const std::filesystem::path& path, const Progress& progress) const {
  std::ofstream file(path, std::ios::binary);
  const auto check = [&] {
    if (!file) throw io_error("write", path);
  };
  check();
  std::vector<char> header(gguf_get_meta_size(gguf_.get()));
  gguf_get_meta_data(gguf_.get(), header.data());
  append(file, header);

  std::uint64_t total = 0;
  std::uint64_t done = 0;
  for (std::int64_t i = 0; i < std::ssize(tensors_); ++i) {
    total += gguf_get_tensor_size(gguf_.get(), i);
  }
  const std::size_t alignment = gguf_get_alignment(gguf_.get());
  for (const GgufTensor& tensor : tensors_) {
    const ggml_type type = storage_type(tensor, precision_);
    std::vector<float> values(tensor.columns);
    std::vector<char> stored(ggml_row_size(type, std::ssize(values)));
    for (std::size_t row = 0; row < tensor.rows; ++row) {
      tensor.read_row(row, values);
      ggml_quantize_chunk(type, values.data(), stored.data(), 0, 1, std::ssize(values), nullptr);
      append(file, stored);
    }
    const std::size_t size = stored.size() * tensor.rows;
    append(file, std::vector<char>((alignment - size % alignment) % alignment));
    check();
    done += size;
    if (progress) progress(done, total);
  }
  file.close();
  check();
}

}  // namespace maskwright::model
