// The part of CUDA's device language that the kernels use, on the threads of threads.h.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <utility>

#include "cuda_runtime_api.h"
#include "tests/kernels/emulation/threads.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): these are CUDA's.

#define __global__
#define __device__
#define __forceinline__ inline
#define __launch_bounds__(...)
#define __shared__ static  // Blocks run one after another.

inline const dim3& threadIdx = maskwright::emulation::running.thread;
inline const dim3& blockIdx = maskwright::emulation::running.block;
inline const dim3& gridDim = maskwright::emulation::running.grid;

using std::max;

struct alignas(16) uint4 {
  unsigned x, y, z, w;
};

inline void __stwb(uint4* to, uint4 value) { *to = value; }

inline void __syncthreads(int line = __builtin_LINE()) { maskwright::emulation::meet_block(line); }

template <class Value>
Value __shfl_sync(unsigned lanes, Value value, int source, int line = __builtin_LINE()) {
  std::uint64_t bits = 0;
  std::memcpy(&bits, &value, sizeof value);
  const auto& offered = maskwright::emulation::meet_warp(lanes, bits, line);
  std::memcpy(&value, &offered[source % offered.size()], sizeof value);
  return value;
}

template <class Value>
Value __shfl_xor_sync(unsigned lanes, Value value, int flip, int line = __builtin_LINE()) {
  return __shfl_sync(lanes, value, static_cast<int>(threadIdx.x) ^ flip, line);
}

template <class Value>
Value __shfl_up_sync(unsigned lanes, Value value, int distance, int line = __builtin_LINE()) {
  const int lane = static_cast<int>(threadIdx.x % maskwright::emulation::kLanes);
  return __shfl_sync(lanes, value, lane < distance ? lane : lane - distance, line);
}

inline unsigned __ballot_sync(unsigned lanes, bool vote, int line = __builtin_LINE()) {
  unsigned votes = 0;
  const auto& offered = maskwright::emulation::meet_warp(lanes, vote ? 1 : 0, line);
  for (unsigned lane = 0; lane < offered.size(); ++lane)
    votes |= (offered[lane] != 0 ? 1U : 0U) << lane;
  return votes;
}

// Only one thread runs at a time.
inline unsigned atomicAdd(unsigned* at, unsigned value) { return std::exchange(*at, *at + value); }
inline void atomicOr(unsigned* at, unsigned value) { *at |= value; }
inline void atomicAnd(unsigned* at, unsigned value) { *at &= value; }

inline int __ffs(int bits) {
  return bits == 0 ? 0 : std::countr_zero(static_cast<unsigned>(bits)) + 1;
}
inline int __clzll(long long bits) { return std::countl_zero(static_cast<std::uint64_t>(bits)); }

inline unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift) {
  return static_cast<unsigned>((std::uint64_t{high} << 32U | low) << (shift % 32) >> 32U);
}

// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
