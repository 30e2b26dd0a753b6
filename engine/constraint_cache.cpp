#include "engine/constraint_cache.h"

#include "maskwright/error.h"

namespace maskwright::engine {
namespace {

/// Gives each thread its own copy of an error. A shared one would be kept alive by a count inside
/// the C++ runtime, which ThreadSanitizer cannot see.
ConstraintError unshared(const ConstraintError& error) {
  return {error.code(), error.pointer(), error.reason()};
}

}  // namespace

ConstraintCache::AutomatonPtr ConstraintCache::get(std::string key,
                                                   const std::function<AutomatonPtr()>& compile) {
  const fsm::ForkGuard guard;
  std::unique_lock lock(mutex_);
  for (auto known = by_key_.find(key); known != by_key_.end(); known = by_key_.find(key)) {
    ++stats_.hits;
    entries_.splice(entries_.begin(), entries_, known->second);
    const std::shared_future<AutomatonPtr> automaton = entries_.front().automaton;
    evict();
    lock.unlock();
    try {
      if (automaton.get() != nullptr) return automaton.get();
    } catch (const ConstraintError& error) {
      throw unshared(error);
    }
    lock.lock();
  }
  ++stats_.misses;
  ++stats_.entries;
  std::promise<AutomatonPtr> promise;
  const auto entry =
      entries_.insert(entries_.begin(), {std::move(key), promise.get_future().share()});
  by_key_.emplace(entry->key, entry);
  lock.unlock();

  AutomatonPtr automaton;
  try {
    automaton = compile();
  } catch (const ConstraintError& error) {
    lock.lock();
    erase(entry);
    promise.set_exception(std::make_exception_ptr(unshared(error)));
    throw;
  } catch (...) {
    lock.lock();
    erase(entry);
    promise.set_value(nullptr);
    throw;
  }
  promise.set_value(automaton);
  lock.lock();
  weigh(*entry);
  evict();
  return automaton;
}

CacheStats ConstraintCache::stats() const {
  const fsm::ForkGuard guard;
  const std::scoped_lock lock(mutex_);
  return stats_;
}

void ConstraintCache::weigh(Entry& entry) {
  stats_.bytes -= entry.bytes;
  entry.bytes = sizeof(entry) + entry.key.size() + entry.automaton.get()->memory_bytes();
  stats_.bytes += entry.bytes;
}

void ConstraintCache::erase(Entries::iterator entry) {
  stats_.bytes -= entry->bytes;
  --stats_.entries;
  by_key_.erase(entry->key);
  entries_.erase(entry);
}

void ConstraintCache::evict() {
  // An automaton grows while it is in use, and those in use are mostly near the front. So only this
  // many are measured again.
  constexpr int kReweighed = 64;
  auto entry = entries_.begin();
  for (int i = 0; i < kReweighed && entry != entries_.end(); ++i, ++entry) {
    if (entry->bytes > 0) weigh(*entry);
  }
  for (entry = entries_.end(); stats_.bytes > stats_.max_bytes && entry != entries_.begin();) {
    if (std::prev(entry)->bytes > 0) {
      erase(std::prev(entry));
      ++stats_.evictions;
    } else {
      --entry;
    }
  }
}

}  // namespace maskwright::engine
