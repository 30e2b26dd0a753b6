#include "kernels/cuda/runtime.h"

#include <cstdio>
#include <string>

#include "kernels/cuda/launch.h"
#include "kernels/kernels.h"

namespace maskwright::kernels {
namespace {

class CudaKernels final : public Kernels {
 public:
  CudaKernels(int device, cudaStream_t stream) : device_(device), stream_(stream) {}

  void apply(const ApplyJob& job) override { queue(job, "start the mask kernel"); }
  void sample(const SampleJob& job) override { queue(job, "start the sampling kernel"); }

 private:
  template <class Job>
  void queue(const Job& job, const char* action) const {
    if (job.rows.count == 0) return;
    const DeviceScope scope(device_);
    check(launch(job, stream_), action);
  }

  int device_;
  cudaStream_t stream_;
};

}  // namespace

void check(cudaError_t status, const char* action) {
  if (status == cudaSuccess) return;
  throw DeviceError(std::string("CUDA could not ") + action + ": " + cudaGetErrorString(status));
}

void check_cleanup(cudaError_t status) noexcept {
  // At exit, the runtime may have cleaned up first.
  if (status == cudaSuccess || status == cudaErrorCudartUnloading) return;
  std::fprintf(stderr, "maskwright: CUDA could not clean up: %s\n", cudaGetErrorString(status));
}

DeviceScope::DeviceScope(int device) {
  check(cudaGetDevice(&previous_), "find a device");
  if (previous_ == device) return;
  check(cudaSetDevice(device), "select the logits' device");
  has_switched_ = true;
}

DeviceScope::~DeviceScope() {
  if (has_switched_) check_cleanup(cudaSetDevice(previous_));
}

Stream::Stream() {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
}

Stream::~Stream() { check_cleanup(cudaStreamDestroy(stream_)); }

void Stream::wait() const { check(cudaStreamSynchronize(stream_), "finish its work"); }

std::unique_ptr<Kernels> cuda_kernels(int device, void* stream) {
  return std::make_unique<CudaKernels>(device, static_cast<cudaStream_t>(stream));
}

std::string cuda_device_name(int device) {
  const DeviceScope scope(device);
  check(load_kernels(), "load the kernels");
  cudaDeviceProp properties{};
  check(cudaGetDeviceProperties(&properties, device), "describe the device");
  return properties.name;
}

}  // namespace maskwright::kernels
