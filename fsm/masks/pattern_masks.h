// For each state of a pattern's automaton, the tokens that the text can go on with. They are worked
// out on first use, and know nothing of lengths or budgets, so every matcher can share them.
#pragma once

#include <atomic>
#include <cstdint>
#include <deque>
#include <memory>
#include <mutex>
#include <unordered_map>
#include <vector>

#include "fsm/vocabulary/token_set.h"
#include "grammar/text/dfa.h"
#include "grammar/text/spelling.h"

namespace maskwright::fsm {

class TokenTables;

struct Reach {
  /// The tokens that stay inside the text: `dense` if there are many, and otherwise `sparse`.
  std::shared_ptr<const TokenSet> dense;
  std::vector<TokenId> sparse;
  std::uint32_t longest = 0;  ///< No token among them starts more characters.

  /// For each of JsonTokens::contents, whether the text can end after it.
  std::vector<bool> closers;
  std::size_t closer_count = 0;
};

/// The bytes that some caches may still take together.
class MaskAllowance {
 public:
  explicit MaskAllowance(std::size_t bytes) : most_(bytes) {}

  bool try_take(std::size_t bytes) {
    if (taken_ + bytes > most_) return false;
    taken_ += bytes;
    return true;
  }
  std::size_t taken() const { return taken_; }

 private:
  std::size_t most_;
  std::atomic<std::size_t> taken_ = 0;
};

/// Safe on any thread. Finding a state that is known takes no lock.
class PatternMasks {
 public:
  PatternMasks(const TokenTables& tables, grammar::DfaPtr dfa, grammar::Spelling spelling,
               MaskAllowance& allowance);

  bool serves(const grammar::DfaPtr& dfa, grammar::Spelling spelling) const {
    return dfa == dfa_ && spelling == spelling_;
  }

  /// Owns its result only if the allowance has run out. The result is the same either way.
  std::shared_ptr<const Reach> reach(grammar::DfaState state) {
    const Reach* known = known_[state].load(std::memory_order_acquire);
    return known != nullptr ? unowned(known) : find(state);
  }

 private:
  static std::shared_ptr<const Reach> unowned(const Reach* reach) {
    return {std::shared_ptr<void>(), reach};
  }
  std::shared_ptr<const Reach> find(grammar::DfaState state);

  const TokenTables& tables_;
  grammar::DfaPtr dfa_;
  grammar::Spelling spelling_;
  MaskAllowance& allowance_;
  std::vector<std::atomic<const Reach*>> known_;

  std::mutex mutex_;
  std::vector<std::unique_ptr<const Reach>> kept_;
  /// Many states allow the same tokens.
  std::unordered_map<std::uint64_t, std::shared_ptr<const TokenSet>> dense_by_hash_;
};

/// Works out what PatternMasks caches.
Reach find_reach(const TokenTables& tables, const grammar::Dfa& dfa, grammar::Spelling spelling,
                 grammar::DfaState state);

}  // namespace maskwright::fsm
