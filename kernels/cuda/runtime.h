// The CUDA runtime, with its errors thrown and its resources owned.
#pragma once

#include <cuda.h>
#include <cuda_runtime_api.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

namespace maskwright::kernels {

/// Throws DeviceError: "CUDA could not <action>: <reason>".
void check(cudaError_t status, const char* action);

/// For destructors, which can only report.
void check_cleanup(cudaError_t status) noexcept;

/// Selects a device for this thread, and puts the caller's context back afterwards, or its lack of
/// one. Selecting the earlier device would create a context there, of hundreds of megabytes.
class DeviceScope {
 public:
  explicit DeviceScope(int device);
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope();

 private:
  CUcontext previous_ = nullptr;
  bool has_switched_ = false;
};

/// A stream of the current device, which does not wait for the default stream.
class Stream {
 public:
  Stream();
  Stream(const Stream&) = delete;
  Stream& operator=(const Stream&) = delete;
  ~Stream();

  cudaStream_t get() const { return stream_; }
  void wait() const;

 private:
  cudaStream_t stream_ = nullptr;
};

/// An event of the current device.
class Event {
 public:
  Event();
  Event(const Event&) = delete;
  Event& operator=(const Event&) = delete;
  ~Event();

  /// Makes later work on `second` wait for what is queued on `first` now. The host does not wait.
  void order(cudaStream_t first, cudaStream_t second) const;

 private:
  cudaEvent_t event_ = nullptr;
};

enum class Memory : std::uint8_t { kPinned, kDevice };

/// An array in pinned host memory, or on the current device.
template <class Item, Memory Where>
class Buffer {
 public:
  explicit Buffer(std::size_t count) : size_(count) {
    if (count == 0) return;
    void* memory = nullptr;
    if constexpr (Where == Memory::kPinned) {
      check(cudaMallocHost(&memory, count * sizeof(Item)), "pin host memory");
    } else {
      check(cudaMalloc(&memory, count * sizeof(Item)), "allocate device memory");
    }
    items_.reset(static_cast<Item*>(memory));
  }

  Item* get() const { return items_.get(); }
  std::size_t size() const { return size_; }

 private:
  struct Free {
    void operator()(Item* items) const noexcept {
      check_cleanup(Where == Memory::kPinned ? cudaFreeHost(items) : cudaFree(items));
    }
  };

  std::unique_ptr<Item, Free> items_;
  std::size_t size_;
};

/// An array on the device, with a pinned copy on the host. While a transfer may be under way, the
/// caller leaves the items that it covers alone.
template <class Item>
class Mirrored {
 public:
  explicit Mirrored(std::size_t count) : host_(count), device_(count) {}

  std::span<Item> host() const { return {host_.get(), host_.size()}; }
  Item* device() const { return device_.get(); }

  void upload(std::size_t first, std::size_t count, const Stream& stream) const {
    if (count == 0) return;
    check(cudaMemcpyAsync(device_.get() + first, host_.get() + first, count * sizeof(Item),
                          cudaMemcpyHostToDevice, stream.get()),
          "copy to the device");
  }

  void download(std::size_t first, std::size_t count, const Stream& stream) const {
    if (count == 0) return;
    check(cudaMemcpyAsync(host_.get() + first, device_.get() + first, count * sizeof(Item),
                          cudaMemcpyDeviceToHost, stream.get()),
          "copy from the device");
  }

 private:
  Buffer<Item, Memory::kPinned> host_;
  Buffer<Item, Memory::kDevice> device_;
};

}  // namespace maskwright::kernels
