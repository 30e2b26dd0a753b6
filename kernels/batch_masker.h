// Masks applied to a batch of logits, wherever they are.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <stdexcept>

namespace maskwright::kernels {

/// Rows of logits, at any alignment.
struct Logits {
  float* data = nullptr;
  std::size_t width = 0;           ///< Logits in a row.
  std::size_t stride = 0;          ///< Floats from one row to the next, at least `width`.
  std::optional<int> cuda_device;  ///< Set if `data` is in that device's memory.
};

/// A row's mask in host memory, read as apply_mask() does. An empty one leaves its row alone.
using RowMask = std::span<const std::uint32_t>;

/// CUDA failed, or is not in this build. This folder stands alone, so it cannot throw
/// maskwright::Error: its callers translate.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Masks logits in the memory of one device.
class DeviceMasker {
 public:
  /// Throws DeviceError if there is no such CUDA device, no driver, or no CUDA in this build.
  static std::unique_ptr<DeviceMasker> open(int device);

  virtual ~DeviceMasker() = default;
  virtual void apply(const Logits& logits, std::span<const RowMask> masks) = 0;
};

/// Keeps its upload buffers between calls. Use it on one thread at a time.
class BatchMasker {
 public:
  /// Applies `masks[r]` to row r, and returns when that is done. Logits on a device must be
  /// completely written before the call. Throws DeviceError.
  void apply(const Logits& logits, std::span<const RowMask> masks);

 private:
  std::map<int, std::unique_ptr<DeviceMasker>> devices_;  // Each is opened on first use.
};

}  // namespace maskwright::kernels
