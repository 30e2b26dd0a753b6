#include "fsm/text/text_tables.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

constexpr std::size_t kSharedMaskBytes = std::size_t{64} << 20U;

/// This many states of each shared automaton get their masks when the vocabulary is loaded. The
/// others get them on first use.
constexpr std::uint32_t kPreparedStates = 512;

}  // namespace

TextTables::TextTables(const TokenTexts& tokens, const TokenTrie& before_quote)
    : tokens_(tokens),
      before_quote_(before_quote),
      bare_(tokens.usable, tokens.trie, grammar::Spelling::kBare),
      quoted_(tokens.usable, tokens.trie, grammar::Spelling::kAnyEscape),
      shared_allowance_(kSharedMaskBytes) {
  for (const auto& [dfa, spelling] : tokens.alphabet.shared()) {
    shared_masks_.push_back(std::make_unique<PatternMasks>(*this, dfa, spelling, shared_allowance_,
                                                           PatternMasks::kListedIfShared));
    for (grammar::DfaState state = 0; state < std::min(dfa->size(), kPreparedStates); ++state)
      shared_masks_.back()->reach(state, nullptr);
  }
}

PatternMasks* TextTables::shared_masks(const grammar::DfaPtr& dfa,
                                       grammar::Spelling spelling) const {
  for (const std::unique_ptr<PatternMasks>& masks : shared_masks_) {
    if (masks->serves(dfa, spelling)) return masks.get();
  }
  return nullptr;
}

}  // namespace maskwright::fsm
