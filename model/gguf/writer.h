// Writes a GGUF file one row of weights at a time, so that a model need not fit in memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

struct gguf_context;

namespace maskwright::model {

enum class Precision : std::uint8_t {
  kFloat32,
  kQ8,  ///< Q8_0, for a matrix whose rows are whole blocks. Other tensors stay float32.
};

struct GgufTensor {
  std::string name;
  std::size_t rows = 1;  ///< One for a vector.
  std::size_t columns = 0;
  std::function<void(std::size_t row, std::span<float> values)> read_row;
};

class GgufWriter {
 public:
  using Progress = std::function<void(std::uint64_t done, std::uint64_t total)>;

  explicit GgufWriter(Precision precision);

  void set_bool(const std::string& key, bool value);
  void set_count(const std::string& key, std::size_t value);
  void set_float(const std::string& key, double value);
  void set_string(const std::string& key, const std::string& value);
  void set_integers(const std::string& key, std::span<const std::int32_t> values);
  void set_floats(const std::string& key, std::span<const float> values);
  void set_strings(const std::string& key, std::span<const std::string> values);
  void add_tensor(GgufTensor tensor);

  /// Reads each tensor's rows in order, and reports progress in bytes. Throws Error.
  void write(const std::filesystem::path& path, const Progress& progress = {}) const;

 private:
  Precision precision_;
  std::unique_ptr<gguf_context, void (*)(gguf_context*)> gguf_;
  std::vector<GgufTensor> tensors_;
};

}  // namespace maskwright::model
