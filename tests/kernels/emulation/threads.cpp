// Each of a block's threads is a fiber, which runs until it meets its warp or its block.
//
// The schedule is the least kind that CUDA allows. A warp runs all the way to the next block
// barrier before any other starts, in an order that is shuffled every time, and its lanes run one
// after another, forwards or backwards. So where a barrier is missing, a thread reads what has not
// been written yet, or has been overwritten, and the result is wrong.
#include "tests/kernels/emulation/threads.h"

#include <ucontext.h>

#include <algorithm>
#include <csetjmp>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <random>
#include <span>
#include <vector>

#include "tests/kernels/emulation/sanitizer.h"

// swapcontext() makes a system call, which would be most of the tests' time.
#if defined(__x86_64__) || !defined(__clang__)
#define MASKWRIGHT_SAVE(buffer) __builtin_setjmp(reinterpret_cast<void**>(buffer))
#define MASKWRIGHT_RESUME(buffer) __builtin_longjmp(reinterpret_cast<void**>(buffer), 1)
#else
#define MASKWRIGHT_SAVE(buffer) _setjmp(buffer)
#define MASKWRIGHT_RESUME(buffer) _longjmp(buffer, 1)
#endif

namespace maskwright::emulation {
namespace {

constexpr std::size_t kStackBytes = std::size_t{65} << 10U;  // Uneven, to spread over the cache.

enum class Stop : std::uint8_t { kWarp, kBlock, kEnd };

struct Context {
  std::jmp_buf registers;
  const void* stack = nullptr;
  std::size_t stack_bytes = kStackBytes;
};

struct Fiber {
  Context context;
  Stop stop = Stop::kEnd;
  int line = 0;
  std::uint64_t offer = 0;
};

Context scheduler;
std::array<Fiber, kMaxBlockThreads> fibers;
std::array<std::uint64_t, kLanes> offers;
const std::function<void()>* kernel = nullptr;
std::minstd_rand schedule;

[[noreturn]] void fail(const char* fault, int line) {
  std::fprintf(stderr, "emulated block %u: %s, at line %d\n", running.block.x, fault, line);
  std::abort();
}

[[gnu::noinline]] void resume(Context& context) { MASKWRIGHT_RESUME(context.registers); }

/// AddressSanitizer has to be told whenever the stack changes.
void arrive(void* fake_stack, bool is_fiber) {
  if (__sanitizer_finish_switch_fiber == nullptr) return;
  __sanitizer_finish_switch_fiber(fake_stack, is_fiber ? &scheduler.stack : nullptr,
                                  is_fiber ? &scheduler.stack_bytes : nullptr);
}

/// With `entry`, starts the other side rather than resuming it.
[[gnu::noinline]] void switch_stacks(Context& from, Context& to,
                                     const ucontext_t* entry = nullptr) {
  void* fake_stack = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr) {
    __sanitizer_start_switch_fiber(&fake_stack, to.stack, to.stack_bytes);
  }
  if (MASKWRIGHT_SAVE(from.registers) == 0) {
    if (entry != nullptr) setcontext(entry);
    resume(to);
  }
  arrive(fake_stack, &from != &scheduler);
}

void pause(Stop stop, int line) {
  Fiber& fiber = fibers[running.thread.x];
  fiber.stop = stop;
  fiber.line = line;
  switch_stacks(fiber.context, scheduler);
}

void serve() {
  arrive(nullptr, true);
  for (;;) {
    (*kernel)();
    pause(Stop::kEnd, 0);
  }
}

void run_thread(unsigned thread) {
  running.thread = thread;
  Context& context = fibers[thread].context;
  if (context.stack != nullptr) {
    switch_stacks(scheduler, context);
    return;
  }
  ucontext_t entry;
  getcontext(&entry);
  context.stack = entry.uc_stack.ss_sp = std::malloc(kStackBytes);  // Kept until exit.
  entry.uc_stack.ss_size = kStackBytes;
  entry.uc_link = nullptr;
  makecontext(&entry, serve, 0);
  switch_stacks(scheduler, context, &entry);
}

Stop common_stop(std::span<const Fiber> group, const char* fault) {
  for (const Fiber& fiber : group) {
    if (fiber.stop != group[0].stop || fiber.line != group[0].line) {
      fail(fault, std::max(fiber.line, group[0].line));
    }
  }
  return group[0].stop;
}

void run_warp(unsigned warp) {
  const std::span lanes = std::span(fibers).subspan(warp * kLanes, kLanes);
  const unsigned flip = schedule() % 2 == 0 ? 0 : kLanes - 1;
  for (;;) {
    for (unsigned lane = 0; lane < kLanes; ++lane) run_thread(warp * kLanes + (lane ^ flip));
    if (common_stop(lanes, "only part of a warp came") != Stop::kWarp) return;
    std::ranges::transform(lanes, offers.begin(), &Fiber::offer);
  }
}

void run_block(unsigned threads) {
  std::vector<unsigned> warps(threads / kLanes);
  std::iota(warps.begin(), warps.end(), 0);
  do {
    std::ranges::shuffle(warps, schedule);
    std::ranges::for_each(warps, run_warp);
  } while (common_stop(std::span(fibers).first(threads), "only part of it came") != Stop::kEnd);
}

}  // namespace

void run_grid(const std::function<void()>& thread, dim3 grid, unsigned block_threads) {
  kernel = &thread;
  running.grid = grid;
  std::vector<unsigned> blocks(std::size_t{grid.x} * grid.y);
  std::iota(blocks.begin(), blocks.end(), 0);
  std::ranges::shuffle(blocks, schedule);
  for (const unsigned block : blocks) {
    running.block = {block % grid.x, block / grid.x};
    run_block(block_threads);
  }
}

void meet_block(int line) { pause(Stop::kBlock, line); }

const std::array<std::uint64_t, kLanes>& meet_warp(unsigned lanes, std::uint64_t offer, int line) {
  if (lanes != ~0U) fail("parts of warps are not emulated", line);
  fibers[running.thread.x].offer = offer;
  pause(Stop::kWarp, line);
  return offers;
}

}  // namespace maskwright::emulation
