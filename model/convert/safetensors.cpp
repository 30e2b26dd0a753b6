// The format: a little-endian 64-bit length, that many bytes of JSON, and then the tensors' bytes.
#include "model/convert/safetensors.h"

#include <ggml.h>

#include <bit>
#include <set>
#include <string_view>
#include <utility>

#include "maskwright/error.h"
#include "model/system.h"

namespace maskwright::model {
namespace {

static_assert(std::endian::native == std::endian::little);

/// The format's own limit.
constexpr std::uint64_t kMaxHeaderBytes = 100'000'000;

template <typename Element>
void read_into(StoredTensor::File& file, std::span<Element> elements) {
  file.stream.read(reinterpret_cast<char*>(elements.data()),
                   static_cast<std::streamsize>(elements.size_bytes()));
  if (!file.stream) throw Error(ErrorCode::kInvalid, file.path.string() + " is cut short");
}

Json read_header(StoredTensor::File& file) {
  std::uint64_t size = 0;
  read_into(file, std::span(&size, 1));
  if (size == 0 || size > kMaxHeaderBytes) {
    const bool is_pointer =
        std::string_view(reinterpret_cast<const char*>(&size), sizeof size) == "version ";
    throw Error(ErrorCode::kInvalid,
                file.path.string() + (is_pointer ? " is a Git LFS pointer; run `git lfs pull`"
                                                 : " is not a safetensors file"));
  }
  std::string header(size, '\0');
  read_into(file, std::span(header));
  file.data_begin = sizeof size + size;
  file.data_size = std::filesystem::file_size(file.path) - file.data_begin;
  return Json::parse(header, file.path);
}

}  // namespace

StoredTensor::StoredTensor(std::shared_ptr<File> file, const Json& entry) : file_(std::move(file)) {
  const Json type = entry["dtype"];
  if (type.equals("F16")) {
    type_ = Type::kFloat16;
  } else if (type.equals("BF16")) {
    type_ = Type::kBfloat16;
  } else if (!type.equals("F32")) {
    type.reject(ErrorCode::kUnsupported, "is " + type.text() + ", not F32, F16 or BF16");
  }
  std::uint64_t size = element_size();
  for (const Json& extent : entry["shape"].items()) {
    shape_.push_back(extent.whole());
    if (__builtin_mul_overflow(size, shape_.back(), &size)) {
      extent.reject(ErrorCode::kInvalid, "is too large");
    }
  }
  const std::vector<Json> range = entry["data_offsets"].items();
  if (range.size() != 2 || range[1].whole() < size || range[1].whole() - size != range[0].whole()) {
    entry["data_offsets"].reject(ErrorCode::kInvalid, "does not fit the tensor's shape");
  }
  if (range[1].whole() > file_->data_size) {
    throw Error(ErrorCode::kInvalid, file_->path.string() + " is cut short");
  }
  offset_ = file_->data_begin + range[0].whole();
}

void StoredTensor::read(std::size_t first, std::span<float> values) const {
  file_->stream.seekg(static_cast<std::streamoff>(offset_ + first * element_size()));
  if (type_ == Type::kFloat32) {
    read_into(*file_, values);
  } else if (type_ == Type::kFloat16) {
    std::vector<ggml_fp16_t> halves(values.size());
    read_into(*file_, std::span(halves));
    ggml_fp16_to_fp32_row(halves.data(), values.data(), std::ssize(values));
  } else {
    std::vector<ggml_bf16_t> halves(values.size());
    read_into(*file_, std::span(halves));
    ggml_bf16_to_fp32_row(halves.data(), values.data(), std::ssize(values));
  }
}

std::vector<std::string> weight_files(const std::filesystem::path& folder) {
  if (std::filesystem::exists(folder / kWeightsFile)) return {kWeightsFile};
  if (!std::filesystem::exists(folder / kShardIndexFile)) {
    throw Error(ErrorCode::kUnsupported, folder.string() + " has no " + kWeightsFile + " or " +
                                             kShardIndexFile + "; only safetensors are read");
  }
  std::set<std::string> names;
  for (const auto& [tensor, shard] : Json::read(folder / kShardIndexFile)["weight_map"].members()) {
    if (!shard.text().ends_with(".safetensors") || !is_plain_name(shard.text())) {
      shard.reject(ErrorCode::kInvalid, "must name a safetensors file in the same folder");
    }
    names.insert(shard.text());
  }
  return {names.begin(), names.end()};
}

StoredTensors open_safetensors(const std::filesystem::path& folder) {
  StoredTensors tensors;
  for (const std::string& name : weight_files(folder)) {
    const auto file = std::make_shared<StoredTensor::File>();
    file->path = folder / name;
    file->stream.open(file->path, std::ios::binary);
    if (!file->stream) throw io_error("read", file->path);
    for (const auto& [tensor, entry] : read_header(*file).members()) {
      if (tensor != "__metadata__") tensors.try_emplace(tensor, file, entry);
    }
  }
  return tensors;
}

}  // namespace maskwright::model
