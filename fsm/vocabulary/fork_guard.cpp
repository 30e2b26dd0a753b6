#include "fsm/vocabulary/fork_guard.h"

#include <pthread.h>

#include <array>
#include <chrono>
#include <cstddef>
#include <thread>

namespace maskwright::fsm {
namespace {

/// Threads count on different cache lines, so that guards do not slow one another.
struct alignas(64) Count {
  std::atomic<int> guards = 0;
};

std::array<Count, 32> counts;
std::atomic<std::size_t> next_count = 0;
std::atomic<int> forks = 0;  // That are waiting or under way.

thread_local Count* own_count = nullptr;
thread_local int own_depth = 0;

void wait_until_zero(const std::atomic<int>& count) {
  while (count > 0) std::this_thread::sleep_for(std::chrono::microseconds(100));
}

void before_fork() {
  ++forks;
  for (const Count& count : counts) wait_until_zero(count.guards);
}

void in_parent() { --forks; }

/// A thread may have been counted for the moment in which it looked at `forks`.
void in_child() {
  for (Count& count : counts) count.guards = 0;
  forks = 0;
}

[[maybe_unused]] const int kRegistration = pthread_atfork(before_fork, in_parent, in_child);

}  // namespace

void ForkGuard::enter() {
  if (own_depth++ > 0) return;
  if (own_count == nullptr) own_count = &counts[next_count++ % counts.size()];
  for (++own_count->guards; forks > 0; ++own_count->guards) {
    --own_count->guards;
    wait_until_zero(forks);
  }
}

void ForkGuard::leave() {
  if (--own_depth == 0) --own_count->guards;
}

}  // namespace maskwright::fsm
