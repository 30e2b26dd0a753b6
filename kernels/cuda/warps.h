// Threads working together. Every thread of the warp, or of the block, must make each call.
#pragma once

#include <cuda_runtime.h>

#include <cstdint>

namespace maskwright::kernels {

constexpr int kWarpLanes = 32;
constexpr unsigned kAllLanes = ~0U;

__device__ inline int thread_index() { return static_cast<int>(threadIdx.x); }
__device__ inline int lane_index() { return thread_index() % kWarpLanes; }

/// For a value that all lanes hold already. It shows the compiler that a branch on the value keeps
/// the warp together, and that one register can hold it for all.
template <class Value>
__device__ Value warp_uniform(Value value) {
  return __shfl_sync(kAllLanes, value, 0);
}

__device__ inline int warp_index() { return warp_uniform(thread_index() / kWarpLanes); }

__device__ inline float warp_max(float value) {
#pragma unroll
  for (int distance = kWarpLanes / 2; distance > 0; distance /= 2) {
    value = fmaxf(value, __shfl_xor_sync(kAllLanes, value, distance));
  }
  return value;
}

/// A thread's part of a prefix sum. The threads' sizes are laid end to end in their order, and this
/// is one thread's interval.
struct Share {
  std::uint64_t start;
  std::uint64_t size;
  std::uint64_t total;  ///< Of all the shares.

  __device__ bool holds(std::uint64_t offset) const { return offset - start < size; }
};

__device__ inline Share share_in_warp(std::uint64_t size) {
  std::uint64_t end = size;
#pragma unroll
  for (int distance = 1; distance < kWarpLanes; distance *= 2) {
    const std::uint64_t earlier = __shfl_up_sync(kAllLanes, end, distance);
    if (lane_index() >= distance) end += earlier;
  }
  return {end - size, size, __shfl_sync(kAllLanes, end, kWarpLanes - 1)};
}

/// For a block of 32 warps. It is also a barrier.
__device__ inline Share share_in_block(std::uint64_t size) {
  __shared__ std::uint64_t warp_totals[kWarpLanes];
  const Share in_warp = share_in_warp(size);
  const int warp = warp_index();
  if (lane_index() == 0) warp_totals[warp] = in_warp.total;
  __syncthreads();
  const Share of_warp = share_in_warp(warp_totals[lane_index()]);
  __syncthreads();
  return {__shfl_sync(kAllLanes, of_warp.start, warp) + in_warp.start, size, of_warp.total};
}

/// Hands every thread of the block the value of the one thread that has it. It is also a barrier.
template <class Value>
__device__ Value broadcast(bool has_it, const Value& value) {
  __shared__ Value slot;
  if (has_it) slot = value;
  __syncthreads();
  const Value result = slot;
  __syncthreads();
  return result;
}

/// Unlike <<<>>>, this returns its own error, and not one that an earlier call left behind.
template <class Job>
cudaError_t start(void (*kernel)(Job), dim3 grid, int threads, Job job, cudaStream_t stream) {
  void* argument = &job;
  return cudaLaunchKernel(kernel, grid, dim3(threads), &argument, 0, stream);
}

}  // namespace maskwright::kernels
