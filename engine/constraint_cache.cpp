#include "engine/constraint_cache.h"

namespace maskwright::engine {

ConstraintCache::AutomatonPtr ConstraintCache::get(std::string key,
                                                   const std::function<AutomatonPtr()>& compile) {
  std::unique_lock lock(mutex_);
  if (const auto known = by_key_.find(key); known != by_key_.end()) {
    entries_.splice(entries_.begin(), entries_, known->second);
    const std::shared_future<AutomatonPtr> automaton = entries_.front().automaton;
    evict();
    lock.unlock();
    return automaton.get();
  }
  std::promise<AutomatonPtr> promise;
  const auto entry =
      entries_.insert(entries_.begin(), {std::move(key), promise.get_future().share()});
  by_key_.emplace(entry->key, entry);
  lock.unlock();

  AutomatonPtr automaton;
  try {
    automaton = compile();
  } catch (...) {
    promise.set_exception(std::current_exception());
    lock.lock();
    erase(entry);
    throw;
  }
  promise.set_value(automaton);
  lock.lock();
  weigh(*entry);
  evict();
  return automaton;
}

std::size_t ConstraintCache::bytes() const {
  const std::scoped_lock lock(mutex_);
  return bytes_;
}

void ConstraintCache::weigh(Entry& entry) {
  bytes_ -= entry.bytes;
  entry.bytes = sizeof(entry) + entry.key.size() + entry.automaton.get()->memory_bytes();
  bytes_ += entry.bytes;
}

void ConstraintCache::erase(Entries::iterator entry) {
  bytes_ -= entry->bytes;
  by_key_.erase(entry->key);
  entries_.erase(entry);
}

void ConstraintCache::evict() {
  // An automaton grows while it is in use, which is mostly while it is near the front.
  constexpr int kReweighed = 64;
  auto entry = entries_.begin();
  for (int i = 0; i < kReweighed && entry != entries_.end(); ++i, ++entry) {
    if (entry->bytes > 0) weigh(*entry);
  }
  for (entry = entries_.end(); bytes_ > most_bytes_ && entry != entries_.begin();) {
    if (std::prev(entry)->bytes > 0) {
      erase(std::prev(entry));
    } else {
      --entry;
    }
  }
}

}  // namespace maskwright::engine
