// The most recently used automata, up to a number of bytes.
#pragma once

#include <cstddef>
#include <functional>
#include <future>
#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <string_view>
#include <unordered_map>

#include "fsm/automaton.h"
#include "maskwright/compiler.h"

namespace maskwright::engine {

/// Safe on any thread. Evicting an automaton does not disturb those who are using it.
class ConstraintCache {
 public:
  using AutomatonPtr = std::shared_ptr<fsm::Automaton>;

  explicit ConstraintCache(std::size_t most_bytes) : stats_{.max_bytes = most_bytes} {}

  /// Calls `compile` without holding the lock. Callers that want the same key at the same time
  /// share one call. A ConstraintError reaches them all, and is not cached. After any other
  /// exception, such as one that cancels a compile, the next of them compiles.
  AutomatonPtr get(std::string key, const std::function<AutomatonPtr()>& compile);

  CacheStats stats() const;

 private:
  struct Entry {
    std::string key;
    std::shared_future<AutomatonPtr> automaton;
    std::size_t bytes = 0;  // Zero while it is being compiled.
  };
  using Entries = std::list<Entry>;

  void weigh(Entry& entry);
  void erase(Entries::iterator entry);
  void evict();

  mutable std::mutex mutex_;
  Entries entries_;  // The most recently used first.
  std::unordered_map<std::string_view, Entries::iterator> by_key_;
  CacheStats stats_;
};

}  // namespace maskwright::engine
