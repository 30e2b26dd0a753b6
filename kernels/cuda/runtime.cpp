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
  void make_draws(const DrawJob& job) override { queue(job, "start the settings kernel"); }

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

/// The runtime finds the driver's functions, so that programs still start without a driver.
template <class Function>
Function* driver_function(const char* name) {
  void* address = nullptr;
#if CUDART_VERSION >= 12050
  constexpr unsigned kAsOfCuda12 = 12000;
  check(cudaGetDriverEntryPointByVersion(name, &address, kAsOfCuda12, cudaEnableDefault),
        "find its driver");
#else
  check(cudaGetDriverEntryPoint(name, &address, cudaEnableDefault), "find its driver");
#endif
  if (address == nullptr) throw DeviceError(std::string("the CUDA driver lacks ") + name);
  return reinterpret_cast<Function*>(address);
}

struct Contexts {
  decltype(&cuCtxGetCurrent) get = driver_function<decltype(cuCtxGetCurrent)>("cuCtxGetCurrent");
  decltype(&cuCtxSetCurrent) set = driver_function<decltype(cuCtxSetCurrent)>("cuCtxSetCurrent");
};

const Contexts& contexts() {
  static const Contexts kContexts;
  return kContexts;
}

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
  int current = 0;
  check(cudaGetDevice(&current), "find a device");
  if (contexts().get(&previous_) != CUDA_SUCCESS) previous_ = nullptr;
  if (previous_ != nullptr && current == device) return;
  check(cudaSetDevice(device), "select the logits' device");
  has_switched_ = true;
}

DeviceScope::~DeviceScope() {
  if (has_switched_ && contexts().set(previous_) != CUDA_SUCCESS) {
    std::fputs("maskwright: CUDA could not restore this thread's context\n", stderr);
  }
}

Stream::Stream() {
  check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "create a stream");
}

Stream::~Stream() { check_cleanup(cudaStreamDestroy(stream_)); }

void Stream::wait() const { check(cudaStreamSynchronize(stream_), "finish its work"); }

Event::Event() {
  check(cudaEventCreateWithFlags(&event_, cudaEventDisableTiming), "create an event");
}

Event::~Event() { check_cleanup(cudaEventDestroy(event_)); }

void Event::order(cudaStream_t first, cudaStream_t second) const {
  check(cudaEventRecord(event_, first), "record an event");
  check(cudaStreamWaitEvent(second, event_, 0), "order two streams");
}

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
