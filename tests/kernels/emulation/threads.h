// Blocks, warps and barriers on one CPU thread.
#pragma once

#include <array>
#include <cstdint>
#include <functional>

#include "cuda_runtime_api.h"

namespace maskwright::emulation {

constexpr unsigned kLanes = 32;
constexpr unsigned kMaxBlockThreads = 1024;

struct Position {
  dim3 thread;
  dim3 block;
  dim3 grid;
};

/// Of the kernel's thread that is running now.
inline Position running;

/// Runs `thread` once for each thread of the grid. A block is a whole number of warps.
void run_grid(const std::function<void()>& thread, dim3 grid, unsigned block_threads);

// Threads that meet must all come from the same `line` of the source, or the program aborts.

void meet_block(int line);

/// Returns what each lane offered.
const std::array<std::uint64_t, kLanes>& meet_warp(unsigned lanes, std::uint64_t offer, int line);

}  // namespace maskwright::emulation
