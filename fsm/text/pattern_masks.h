// The Reach of each state of a pattern's automaton, worked out on first use.
//
// Outputs visit few of a pattern's states, so none is worked out at compile time. A Reach never
// changes once it is published. The first visit to a state walks the vocabulary, and each later one
// is one atomic load.
//
// Near the end of a budget, a state has a separate Reach for each slack (see Ceiling). There can be
// any number of those, so they get a fixed share of the memory, and are all dropped when it is
// full.
#pragma once

#include <atomic>
#include <cstdint>
#include <map>
#include <memory>
#include <tuple>
#include <unordered_map>
#include <vector>

#include "fsm/text/symbol_graph.h"
#include "fsm/vocabulary/fork_guard.h"

namespace maskwright::fsm {

/// The bytes that some caches may still take together.
class MaskAllowance {
 public:
  explicit MaskAllowance(std::size_t bytes) : most_(bytes) {}

  bool try_take(std::size_t bytes) {
    if (taken_ + bytes > most_) return false;
    taken_ += bytes;
    return true;
  }
  void give_back(std::size_t bytes) { taken_ -= bytes; }
  std::size_t most() const { return most_; }
  std::size_t taken() const { return taken_; }

 private:
  std::size_t most_;
  std::atomic<std::size_t> taken_ = 0;
};

/// Safe on any thread. Finding a state that is known takes no lock.
class PatternMasks {
 public:
  /// Listing this many tokens takes about as long as copying a mask.
  static constexpr std::size_t kListedIfShared = 256;
  /// A constraint's own masks are flattened less readily, since it may not use them often enough to
  /// repay the memory.
  static constexpr std::size_t kListedIfOwn = 2048;

  /// A Reach that lists more than `most_listed` tokens is flattened.
  PatternMasks(const TextTables& tables, grammar::DfaPtr dfa, grammar::Spelling spelling,
               MaskAllowance& allowance, std::size_t most_listed);

  bool serves(const grammar::DfaPtr& dfa, grammar::Spelling spelling) const {
    return dfa == dfa_ && spelling == spelling_;
  }

  /// The pointer owns the Reach only if there was no room to cache it. The result is the same
  /// either way. The meter may be null.
  std::shared_ptr<const Reach> reach(grammar::DfaState state, grammar::WorkMeter* meter) {
    const Reach* known = known_[state].load(std::memory_order_acquire);
    return known != nullptr ? unowned(known) : add(state, meter);
  }

  /// The same under a ceiling.
  std::shared_ptr<const Reach> reach(grammar::DfaState state, Ceiling ceiling,
                                     grammar::WorkMeter* meter);

 private:
  static std::shared_ptr<const Reach> unowned(const Reach* reach) {
    return {std::shared_ptr<void>(), reach};
  }
  std::shared_ptr<const Reach> add(grammar::DfaState state, grammar::WorkMeter* meter);
  std::unique_ptr<SymbolGraph> borrow_graph();
  void keep_graph(std::unique_ptr<SymbolGraph> graph);
  /// With the bytes that keeping it would take.
  std::pair<std::shared_ptr<const Reach>, std::size_t> find(grammar::DfaState state,
                                                            Ceiling ceiling,
                                                            grammar::WorkMeter* meter);

  const TextTables& tables_;
  grammar::DfaPtr dfa_;
  grammar::Spelling spelling_;
  MaskAllowance& allowance_;
  std::size_t most_listed_;
  std::vector<std::atomic<const Reach*>> known_;

  GuardedMutex mutex_;
  std::unique_ptr<SymbolGraph> graph_;
  std::map<std::tuple<grammar::DfaState, Cost, bool>, std::shared_ptr<const Reach>> under_ceilings_;
  std::size_t ceiling_bytes_ = 0;
  std::vector<std::shared_ptr<const Reach>> kept_;
  /// Many states allow the same tokens.
  std::unordered_map<std::uint64_t, std::weak_ptr<const TokenSet>> flat_by_hash_;
};

}  // namespace maskwright::fsm
