// Packs a step's masks into pinned memory, uploads them in one copy, and runs the kernel.
#include <cuda_runtime_api.h>

#include <algorithm>
#include <bit>
#include <cstdio>
#include <string>

#include "kernels/batch_masker.h"
#include "kernels/cpu_kernels.h"
#include "kernels/cuda/apply_mask.h"

namespace maskwright::kernels {
namespace {

void check(cudaError_t status, const char* action) {
  if (status != cudaSuccess) {
    throw DeviceError(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status));
  }
}

// For destructors, which cannot throw. At exit, the runtime may have cleaned up first.
void check_cleanup(cudaError_t status) noexcept {
  if (status != cudaSuccess && status != cudaErrorCudartUnloading) {
    std::fprintf(stderr, "maskwright: CUDA could not clean up: %s\n", cudaGetErrorString(status));
  }
}

template <auto Release>
struct Releaser {
  template <typename Handle>
  void operator()(Handle handle) const noexcept {
    check_cleanup(Release(handle));
  }
};

// Selects a device for this thread, and puts the caller's back afterwards.
class DeviceScope {
 public:
  explicit DeviceScope(int device) {
    check(cudaGetDevice(&previous_), "find a device");
    check(cudaSetDevice(device), "select the logits' device");
  }
  DeviceScope(const DeviceScope&) = delete;
  DeviceScope& operator=(const DeviceScope&) = delete;
  ~DeviceScope() { check_cleanup(cudaSetDevice(previous_)); }

 private:
  int previous_ = 0;
};

class CudaMasker final : public DeviceMasker {
 public:
  explicit CudaMasker(int device) : device_(device) {
    const DeviceScope scope(device_);
    cudaStream_t stream = nullptr;
    check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "create a stream");
    stream_.reset(stream);
  }

  void apply(const Logits& logits, std::span<const RowMask> masks) override {
    const auto count = static_cast<std::size_t>(
        std::ranges::count_if(masks, [](RowMask mask) { return !mask.empty(); }));
    if (count == 0 || logits.width == 0) return;
    const std::size_t mask_words = (logits.width + kWordBits - 1) / kWordBits;
    const std::size_t total_words = count + count * mask_words;

    const DeviceScope scope(device_);
    reserve(total_words);
    stage(masks, count, mask_words);
    check(cudaMemcpyAsync(uploaded_.get(), staged_.get(), total_words * sizeof(std::uint32_t),
                          cudaMemcpyHostToDevice, stream_.get()),
          "upload the masks");
    check(launch_apply_mask({.logits = logits.data,
                             .width = logits.width,
                             .stride = logits.stride,
                             .rows = uploaded_.get(),
                             .masks = uploaded_.get() + count,
                             .mask_count = count,
                             .mask_words = mask_words},
                            stream_.get()),
          "start the mask kernel");
    check(cudaStreamSynchronize(stream_.get()), "run the mask kernel");
  }

 private:
  void reserve(std::size_t words) {
    if (words <= capacity_) return;
    capacity_ = 0;  // In case an allocation fails.
    const std::size_t capacity = std::bit_ceil(words);
    void* memory = nullptr;
    check(cudaMallocHost(&memory, capacity * sizeof(std::uint32_t)), "pin memory for masks");
    staged_.reset(static_cast<std::uint32_t*>(memory));
    check(cudaMalloc(&memory, capacity * sizeof(std::uint32_t)), "allocate memory for masks");
    uploaded_.reset(static_cast<std::uint32_t*>(memory));
    capacity_ = capacity;
  }

  // Writes the numbers of the `count` masked rows, then their masks, cut or padded to one length.
  void stage(std::span<const RowMask> masks, std::size_t count, std::size_t mask_words) {
    std::uint32_t* next_row = staged_.get();
    std::uint32_t* next_word = staged_.get() + count;
    for (std::size_t row = 0; row < masks.size(); ++row) {
      if (masks[row].empty()) continue;
      *next_row++ = static_cast<std::uint32_t>(row);
      const std::size_t given = std::min(masks[row].size(), mask_words);
      next_word = std::copy_n(masks[row].data(), given, next_word);
      next_word = std::fill_n(next_word, mask_words - given, 0U);
    }
  }

  int device_;
  std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>> stream_;
  std::unique_ptr<std::uint32_t, Releaser<cudaFreeHost>> staged_;
  std::unique_ptr<std::uint32_t, Releaser<cudaFree>> uploaded_;
  std::size_t capacity_ = 0;  // In words, of each buffer.
};

}  // namespace

std::unique_ptr<DeviceMasker> DeviceMasker::open(int device) {
  return std::make_unique<CudaMasker>(device);
}

}  // namespace maskwright::kernels
