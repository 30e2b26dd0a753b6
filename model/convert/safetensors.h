// A folder's weights, in one safetensors file or in shards. Everything here throws Error.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "model/convert/json.h"

namespace maskwright::model {

constexpr const char* kWeightsFile = "model.safetensors";
constexpr const char* kShardIndexFile = "model.safetensors.index.json";

class StoredTensor {
 public:
  struct File {
    std::filesystem::path path;
    std::ifstream stream;
    std::uint64_t data_begin = 0;
    std::uint64_t data_size = 0;
  };

  /// Checks that the header's `entry` describes bytes that are in the file.
  StoredTensor(std::shared_ptr<File> file, const Json& entry);

  const std::vector<std::size_t>& shape() const { return shape_; }
  /// Reads consecutive elements, whatever their stored type.
  void read(std::size_t first, std::span<float> values) const;

 private:
  enum class Type : std::uint8_t { kFloat32, kFloat16, kBfloat16 };

  std::size_t element_size() const { return type_ == Type::kFloat32 ? 4 : 2; }

  std::shared_ptr<File> file_;
  Type type_ = Type::kFloat32;
  std::vector<std::size_t> shape_;
  std::uint64_t offset_ = 0;
};

using StoredTensors = std::map<std::string, StoredTensor>;

/// The names of the files that hold the weights: kWeightsFile, or those in kShardIndexFile.
std::vector<std::string> weight_files(const std::filesystem::path& folder);

StoredTensors open_safetensors(const std::filesystem::path& folder);

}  // namespace maskwright::model
