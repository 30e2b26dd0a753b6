#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <string_view>
#include <utility>

#include "cuda.h"
#include "cuda_runtime_api.h"
#include "tests/kernels/emulation/control.h"
#include "tests/kernels/emulation/sanitizer.h"
#include "tests/kernels/emulation/threads.h"

namespace maskwright::emulation {

/// It outlives its stream while an event needs it.
struct Work {
  std::deque<std::function<void()>> waiting;
  std::size_t done = 0;

  std::size_t end() const { return done + waiting.size(); }

  void run_until(std::size_t position) {
    while (done < position) {
      const std::function<void()> next = std::move(waiting.front());
      waiting.pop_front();
      ++done;
      next();
    }
  }
};

struct Marker {
  std::shared_ptr<Work> work;
  std::size_t position = 0;
};

struct Queue {
  int device = 0;
  std::shared_ptr<Work> work = std::make_shared<Work>();
  Queue* capture = nullptr;  ///< The graph that takes this stream's work instead.
};

namespace {

constexpr std::align_val_t kAlignment{256};
constexpr unsigned kMaxGridHeight = 65535;

using Allocations = std::map<const std::byte*, std::size_t, std::greater<>>;

std::mutex mutex;
Allocations on_device;
Allocations pinned;
Usage counts;
int captures = 0;
std::optional<std::size_t> calls_until_failure;
constexpr std::array<int, kDevices> kContexts = {0, 1};
thread_local CUcontext current_context = nullptr;

int current_device() { return current_context == nullptr ? 0 : *current_context; }

/// As CUDA 12 does, when a device is selected, or when a thread without a context does anything.
void need_context(int device) {
  if (current_context != &kContexts[device]) ++counts.contexts_needed[device];
  current_context = &kContexts[device];
}

template <class Body>
cudaError_t call(Body body, bool needs_context = true) {
  const std::scoped_lock lock(mutex);
  if (needs_context) need_context(current_device());
  if (calls_until_failure && (*calls_until_failure)-- == 0) {
    calls_until_failure.reset();
    return cudaErrorUnknown;
  }
  return body();
}

void hide_device_memory(bool hidden) {
  if (__asan_poison_memory_region == nullptr) return;
  for (const auto& [start, bytes] : on_device) {
    (hidden ? __asan_poison_memory_region : __asan_unpoison_memory_region)(start, bytes);
  }
}

bool is_on_device(const void* memory, std::size_t bytes) {
  const auto* first = static_cast<const std::byte*>(memory);
  const auto found = on_device.lower_bound(first);
  return found != on_device.end() && first + bytes <= found->first + found->second;
}

cudaError_t allocate(Allocations& allocations, void** memory, std::size_t bytes) {
  if (captures > 0) return cudaErrorStreamCaptureUnsupported;
  *memory = std::memset(operator new(bytes, kAlignment), 0xA5, bytes);
  allocations[static_cast<const std::byte*>(*memory)] = bytes;
  hide_device_memory(true);
  return cudaSuccess;
}

cudaError_t release(Allocations& allocations, void* memory) {
  const std::scoped_lock lock(mutex);
  need_context(current_device());
  if (allocations.erase(static_cast<const std::byte*>(memory)) == 0) return cudaErrorInvalidValue;
  operator delete(memory, kAlignment);
  return cudaSuccess;
}

cudaError_t enqueue(Queue* stream, std::function<void()> work) {
  if (stream == nullptr || stream->device != current_device()) return cudaErrorInvalidValue;
  (stream->capture != nullptr ? stream->capture : stream)->work->waiting.push_back(std::move(work));
  return cudaSuccess;
}

cudaError_t destroy(const Queue* queue) {
  delete queue;
  return cudaSuccess;
}

}  // namespace

void fail_after(std::optional<std::size_t> calls) {
  const std::scoped_lock lock(mutex);
  calls_until_failure = calls;
}

bool is_failure_pending() {
  const std::scoped_lock lock(mutex);
  return calls_until_failure.has_value();
}

Usage usage() {
  const std::scoped_lock lock(mutex);
  counts.allocations = on_device.size() + pinned.size();
  return counts;
}

cudaError_t launch(std::function<void()> thread, dim3 grid, dim3 block, Queue* stream) {
  return call([&] {
    if (grid.x == 0 || grid.y == 0 || grid.y > kMaxGridHeight || block.y != 1 ||
        block.x > kMaxBlockThreads || block.x % kLanes != 0) {
      return cudaErrorInvalidConfiguration;
    }
    ++counts.launches;
    return enqueue(stream, [=] { run_grid(thread, grid, block.x); });
  });
}

}  // namespace maskwright::emulation

// NOLINTBEGIN(readability-identifier-naming,google-build-using-namespace): CUDA's names are global.
using namespace maskwright::emulation;

const char* cudaGetErrorString(cudaError_t status) {
  switch (status) {
    case cudaErrorInvalidValue: return "invalid argument";
    case cudaErrorInvalidDevice: return "invalid device ordinal";
    case cudaErrorInvalidConfiguration: return "invalid configuration";
    case cudaErrorStreamCaptureUnsupported: return "not permitted during a capture";
    default: return "a failure that the test asked for";
  }
}

cudaError_t cudaGetDevice(int* device) {
  *device = current_device();
  return call([] { return cudaSuccess; }, /*needs_context=*/false);
}

cudaError_t cudaSetDevice(int device) {
  if (device < 0 || device >= kDevices) return cudaErrorInvalidDevice;
  const std::scoped_lock lock(mutex);
  need_context(device);
  return cudaSuccess;
}

CUresult cuCtxGetCurrent(CUcontext* context) {
  *context = current_context;
  return CUDA_SUCCESS;
}

CUresult cuCtxSetCurrent(CUcontext context) {
  current_context = context;
  return CUDA_SUCCESS;
}

cudaError_t cudaGetDriverEntryPoint(const char* name, void** function, unsigned /*flags*/) {
  const std::map<std::string_view, void*> functions = {
      {"cuCtxGetCurrent", reinterpret_cast<void*>(cuCtxGetCurrent)},
      {"cuCtxSetCurrent", reinterpret_cast<void*>(cuCtxSetCurrent)}};
  *function = functions.at(name);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceProperties(cudaDeviceProp* properties, int /*device*/) {
  properties->name = "emulated";
  return call([] { return cudaSuccess; });
}

cudaError_t cudaMalloc(void** memory, std::size_t bytes) {
  return call([&] { return allocate(on_device, memory, bytes); });
}

cudaError_t cudaMallocHost(void** memory, std::size_t bytes) {
  return call([&] { return allocate(pinned, memory, bytes); });
}

cudaError_t cudaFree(void* memory) { return release(on_device, memory); }
cudaError_t cudaFreeHost(void* memory) { return release(pinned, memory); }

cudaError_t cudaMemcpyAsync(void* to, const void* from, std::size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t stream) {
  return call([&] {
    const bool is_upload = kind == cudaMemcpyHostToDevice;
    if (is_on_device(to, bytes) != is_upload || is_on_device(from, bytes) == is_upload) {
      return cudaErrorInvalidValue;
    }
    (is_upload ? counts.uploaded_bytes : counts.downloaded_bytes) += bytes;
    return enqueue(stream, [=] { std::memcpy(to, from, bytes); });
  });
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  return call([&] {
    *stream = new Queue{current_device()};
    return cudaSuccess;
  });
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  return call([&] {
    if (captures > 0) return cudaErrorStreamCaptureUnsupported;
    if (stream->work->waiting.empty()) return cudaSuccess;
    hide_device_memory(false);
    stream->work->run_until(stream->work->end());
    hide_device_memory(true);
    return cudaSuccess;
  });
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t* event, unsigned /*flags*/) {
  return call([&] {
    *event = new Marker;
    return cudaSuccess;
  });
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  return call([&] {
    if (captures > 0) return cudaErrorStreamCaptureUnsupported;
    *event = {stream->work, stream->work->end()};
    return cudaSuccess;
  });
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  return call([&] {
    return enqueue(stream, [marker = *event] { marker.work->run_until(marker.position); });
  });
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode /*mode*/) {
  return call([&] {
    ++captures;
    stream->capture = new Queue;
    return cudaSuccess;
  });
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t* graph) {
  return call([&] {
    --captures;
    *graph = std::exchange(stream->capture, nullptr);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphInstantiateWithFlags(cudaGraphExec_t* runnable, cudaGraph_t graph,
                                          std::uint64_t /*flags*/) {
  return call([&] {
    *runnable = new Queue(*graph);
    return cudaSuccess;
  });
}

cudaError_t cudaGraphLaunch(cudaGraphExec_t runnable, cudaStream_t stream) {
  return call([&] {
    for (const auto& work : runnable->work->waiting) stream->work->waiting.push_back(work);
    return cudaSuccess;
  });
}

cudaError_t cudaStreamDestroy(cudaStream_t stream) { return destroy(stream); }
cudaError_t cudaGraphExecDestroy(cudaGraphExec_t runnable) { return destroy(runnable); }
cudaError_t cudaGraphDestroy(cudaGraph_t graph) { return destroy(graph); }

// NOLINTEND(readability-identifier-naming,google-build-using-namespace)
