#include "fsm/text/text_tables.h"

#include <algorithm>
#include <atomic>
#include <future>

namespace maskwright::fsm {
namespace {

constexpr std::size_t kSharedMaskBytes = std::size_t{64} << 20U;

/// This many states of each shared automaton get their masks when the vocabulary is loaded. The
/// others get them on first use.
constexpr std::uint32_t kPreparedStates = 512;

/// Runs the two on a thread each.
template <class First, class Second>
void run_both(First first, Second second) {
  std::future<void> other = std::async(second);
  first();
  other.get();
}

}  // namespace

TextTables::TextTables(const TokenTexts& tokens, const TokenTrie& before_quote)
    : tokens_(tokens), before_quote_(before_quote), shared_allowance_(kSharedMaskBytes) {
  const auto indexed = [&](grammar::Spelling spelling) {
    return std::make_unique<const TextTokens>(tokens.usable, tokens.trie, spelling);
  };
  run_both([&] { quoted_ = indexed(grammar::Spelling::kAnyEscape); },
           [&] { bare_ = indexed(grammar::Spelling::kBare); });

  const auto& shared = tokens.alphabet.shared();
  for (const auto& [dfa, spelling] : shared) {
    shared_masks_.push_back(std::make_unique<PatternMasks>(*this, dfa, spelling, shared_allowance_,
                                                           PatternMasks::kListedIfShared));
  }
  std::atomic<std::size_t> next = 0;
  const auto prepare = [&] {
    for (std::size_t i = next++; i < shared.size(); i = next++) {
      for (grammar::DfaState state = 0; state < std::min(shared[i].dfa->size(), kPreparedStates);
           ++state)
        shared_masks_[i]->reach(state, nullptr);
    }
  };
  run_both(prepare, prepare);
}

PatternMasks* TextTables::shared_masks(const grammar::DfaPtr& dfa,
                                       grammar::Spelling spelling) const {
  for (const std::unique_ptr<PatternMasks>& masks : shared_masks_) {
    if (masks->serves(dfa, spelling)) return masks.get();
  }
  return nullptr;
}

}  // namespace maskwright::fsm
