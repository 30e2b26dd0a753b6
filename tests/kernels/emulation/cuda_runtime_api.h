// The part of CUDA's host API that this project calls, on the CPU. With this folder first on the
// include path, the CUDA sources compile unchanged as plain C++.
//
// It is stricter than a GPU. Queued work runs only when its stream is waited for, so reusing a
// buffer too early always shows. Under AddressSanitizer, the host cannot touch device memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>

// NOLINTBEGIN(readability-identifier-naming,google-explicit-constructor): these are CUDA's.

/// No call's result can be ignored without a warning.
enum [[nodiscard]] cudaError_t : std::uint8_t {
  cudaSuccess,
  cudaErrorInvalidValue,
  cudaErrorInvalidDevice,
  cudaErrorInvalidConfiguration,
  cudaErrorStreamCaptureUnsupported,
  cudaErrorCudartUnloading,
  cudaErrorUnknown,
};

enum cudaMemcpyKind : std::uint8_t { cudaMemcpyHostToDevice, cudaMemcpyDeviceToHost };
enum cudaStreamCaptureMode : std::uint8_t { cudaStreamCaptureModeGlobal };
constexpr unsigned cudaStreamNonBlocking = 1;
constexpr unsigned cudaEventDisableTiming = 2;
constexpr unsigned cudaEnableDefault = 0;

struct dim3 {
  constexpr dim3(unsigned width = 1, unsigned height = 1) : x(width), y(height) {}
  unsigned x;
  unsigned y;
};

struct cudaDeviceProp {
  const char* name;
};
struct cudaFuncAttributes {};

namespace maskwright::emulation {

struct Queue;
struct Marker;

cudaError_t launch(std::function<void()> thread, dim3 grid, dim3 block, Queue* stream);

}  // namespace maskwright::emulation

using cudaStream_t = maskwright::emulation::Queue*;
using cudaEvent_t = maskwright::emulation::Marker*;
using cudaGraph_t = maskwright::emulation::Queue*;
using cudaGraphExec_t = maskwright::emulation::Queue*;

const char* cudaGetErrorString(cudaError_t status);
cudaError_t cudaGetDevice(int* device);
cudaError_t cudaSetDevice(int device);
cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned flags);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int device);

cudaError_t cudaMalloc(void** memory, std::size_t bytes);
cudaError_t cudaFree(void* memory);
cudaError_t cudaMallocHost(void** memory, std::size_t bytes);
cudaError_t cudaFreeHost(void* memory);
cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream);

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned flags);
cudaError_t cudaStreamSynchronize(cudaStream_t stream);
cudaError_t cudaStreamDestroy(cudaStream_t stream);

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned flags);
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream);
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t event);

/// Until the capture ends, allocating and waiting are errors.
cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode);
cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph);
cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                          std::uint64_t flags);
cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream);
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable);
cudaError_t cudaGraphDestroy(cudaGraph_t graph);

template <class Argument>
cudaError_t cudaLaunchKernel(void (*kernel)(Argument), dim3 grid, dim3 block, void** arguments,
                             std::size_t /*shared_bytes*/, cudaStream_t stream) {
  return maskwright::emulation::launch(
      [kernel, argument = *static_cast<Argument*>(arguments[0])] { kernel(argument); }, grid, block,
      stream);
}

template <class Argument>
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes* /*attributes*/,
                                  void (* /*kernel*/)(Argument)) {
  return cudaSuccess;
}

// NOLINTEND(readability-identifier-naming,google-explicit-constructor)
