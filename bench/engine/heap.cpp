#include "bench/engine/heap.h"

#include <malloc.h>

#include <atomic>
#include <cstdlib>
#include <new>

namespace maskwright::bench {
namespace {

std::atomic<bool> is_counting = false;
std::atomic<std::int64_t> live = 0;
std::atomic<std::int64_t> peak = 0;

void count(void* block, int sign) {
  if (block == nullptr || !is_counting.load(std::memory_order_relaxed)) return;
  const auto size = static_cast<std::int64_t>(malloc_usable_size(block) + sizeof(std::size_t));
  const std::int64_t now = live += sign * size;
  for (std::int64_t most = peak; now > most && !peak.compare_exchange_weak(most, now);) continue;
}

void* counted(void* block) {
  if (block == nullptr) throw std::bad_alloc();
  count(block, 1);
  return block;
}

void release(void* block) {
  count(block, -1);
  std::free(block);
}

}  // namespace

HeapMeter::HeapMeter() {
  live = peak = 0;
  is_counting = true;
}

HeapMeter::~HeapMeter() { is_counting = false; }

std::int64_t HeapMeter::bytes() const { return live; }
std::int64_t HeapMeter::peak_bytes() const { return peak; }

}  // namespace maskwright::bench

// The standard library's array and nothrow forms call these.

using maskwright::bench::counted;
using maskwright::bench::release;

void* operator new(std::size_t size) { return counted(std::malloc(size)); }
void* operator new(std::size_t size, std::align_val_t alignment) {
  return counted(memalign(static_cast<std::size_t>(alignment), size));
}
void operator delete(void* block) noexcept { release(block); }
void operator delete(void* block, std::size_t) noexcept { release(block); }
void operator delete(void* block, std::align_val_t) noexcept { release(block); }
void operator delete(void* block, std::size_t, std::align_val_t) noexcept { release(block); }
