#include "engine/worker_pool.h"

#include <unistd.h>

#include <algorithm>
#include <exception>

namespace maskwright::engine {

class WorkerPool::Loop {
 public:
  /// Enough that the counter is seldom contended, and few enough that all finish together.
  static constexpr std::size_t kClaim = 4;

  Loop(std::size_t count, const Body& body) : count_(count), body_(body) {}

  void take_part() noexcept {
    try {
      for (std::size_t first = 0; (first = next_.fetch_add(kClaim)) < count_;) {
        for (std::size_t i = first; i < std::min(first + kClaim, count_); ++i) body_(i);
      }
    } catch (...) {
      if (!has_failed_.exchange(true)) failure_ = std::current_exception();
    }
  }

  /// Call it once no thread takes part.
  void rethrow_failure() const {
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  std::size_t count_;
  const Body& body_;
  std::atomic<bool> has_failed_ = false;
  std::exception_ptr failure_;
  alignas(64) std::atomic<std::size_t> next_ = 0;
};

std::shared_ptr<WorkerPool> WorkerPool::create(std::size_t workers) {
  const std::shared_ptr<WorkerPool> pool(new WorkerPool, [](WorkerPool* unused) {
    if (unused->is_in_own_process()) delete unused;
  });
  while (pool->workers_.size() < workers)
    pool->workers_.emplace_back(&WorkerPool::work, pool.get());
  return pool;
}

WorkerPool::WorkerPool() : process_(getpid()) {}

WorkerPool::~WorkerPool() {
  {
    const std::scoped_lock lock(mutex_);
    is_stopping_ = true;
  }
  wake_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

bool WorkerPool::is_in_own_process() const { return getpid() == process_; }

void WorkerPool::for_each(std::size_t count, const Body& body) {
  std::unique_lock caller(caller_, std::defer_lock);
  if (workers_.empty() || count <= Loop::kClaim || !is_in_own_process() || !caller.try_lock()) {
    for (std::size_t i = 0; i < count; ++i) body(i);
    return;
  }
  Loop loop(count, body);
  std::unique_lock lock(mutex_);
  open_loop_ = &loop;
  ++loops_opened_;
  lock.unlock();
  wake_.notify_all();

  loop.take_part();

  lock.lock();
  open_loop_ = nullptr;
  lock.unlock();
  // The last claims usually end sooner than a sleeper would wake.
  constexpr int kMostYields = 100;
  for (int yields = 0; yields < kMostYields && inside_ > 0; ++yields) std::this_thread::yield();
  for (int inside = 0; (inside = inside_) > 0;) inside_.wait(inside);
  loop.rethrow_failure();
}

void WorkerPool::work() {
  for (std::uint64_t last_joined = 0;;) {
    std::unique_lock lock(mutex_);
    wake_.wait(lock, [&] {
      return is_stopping_ || (open_loop_ != nullptr && loops_opened_ != last_joined);
    });
    if (is_stopping_) return;
    last_joined = loops_opened_;
    Loop& loop = *open_loop_;
    ++inside_;
    lock.unlock();

    loop.take_part();
    if (--inside_ == 0) inside_.notify_one();
  }
}

}  // namespace maskwright::engine
