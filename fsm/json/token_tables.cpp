#include "fsm/json/token_tables.h"

#include <algorithm>

#include "maskwright/error.h"

namespace maskwright::fsm {
namespace {

constexpr std::size_t kSharedMaskBytes = std::size_t{64} << 20U;

/// Of each shared automaton. The others are worked out when a text comes to them.
constexpr std::uint32_t kPreparedStates = 512;

std::vector<std::string> without_ends(std::vector<std::string> texts,
                                      std::span<const TokenId> ends) {
  if (ends.empty()) throw Error(ErrorCode::kInvalid, "a vocabulary needs at least one end token");
  for (const TokenId end : ends) {
    if (end < 0 || end >= std::ssize(texts)) {
      throw Error(ErrorCode::kInvalid, "end token " + std::to_string(end) +
                                           " is outside the vocabulary of " +
                                           std::to_string(texts.size()) + " tokens");
    }
    texts[end].clear();
  }
  return texts;
}

std::bitset<256> single_bytes(std::span<const std::string> texts) {
  std::bitset<256> bytes;
  for (const std::string& text : texts) {
    if (text.size() == 1) bytes.set(static_cast<unsigned char>(text[0]));
  }
  return bytes;
}

std::vector<std::string> only_usable(std::vector<std::string> texts,
                                     const grammar::Alphabet& alphabet) {
  for (std::string& text : texts) {
    if (text.size() > TokenTables::kLongestToken || !alphabet.can_write(text)) text.clear();
  }
  return texts;
}

TokenTrie trie_of(std::span<const std::string> texts) {
  std::vector<TokenTrie::Entry> entries;
  entries.reserve(texts.size());
  for (TokenId token = 0; token < std::ssize(texts); ++token) {
    if (!texts[token].empty()) entries.push_back({texts[token], token});
  }
  std::ranges::sort(entries);
  return TokenTrie(entries);
}

std::vector<TokenId> by_falling_length(const std::vector<std::string>& texts) {
  std::vector<std::vector<TokenId>> by_length(TokenTables::kLongestToken + 1);
  for (TokenId token = 0; token < std::ssize(texts); ++token)
    by_length[texts[token].size()].push_back(token);
  std::vector<TokenId> tokens;
  for (std::size_t length = TokenTables::kLongestToken; length > 0; --length)
    tokens.insert(tokens.end(), by_length[length].begin(), by_length[length].end());
  return tokens;
}

}  // namespace

TokenTables::TokenTables(std::vector<std::string> token_texts, std::vector<TokenId> end_tokens)
    : ends(std::move(end_tokens)),
      texts(without_ends(std::move(token_texts), ends)),
      alphabet(single_bytes(texts)),
      usable(only_usable(texts, alphabet)),
      longest_first(by_falling_length(usable)),
      trie(trie_of(usable)),
      json(usable),
      bare_text_(usable, trie, grammar::Spelling::kBare),
      quoted_text_(usable, trie, grammar::Spelling::kAnyEscape),
      shared_allowance_(kSharedMaskBytes) {
  for (const auto& [dfa, spelling] : alphabet.shared()) {
    shared_masks_.push_back(std::make_unique<PatternMasks>(*this, dfa, spelling, shared_allowance_,
                                                           PatternMasks::kListedIfShared));
    for (grammar::DfaState state = 0; state < std::min(dfa->size(), kPreparedStates); ++state)
      shared_masks_.back()->reach(state);
  }
}

PatternMasks* TokenTables::shared_masks(const grammar::DfaPtr& dfa,
                                        grammar::Spelling spelling) const {
  for (const std::unique_ptr<PatternMasks>& masks : shared_masks_) {
    if (masks->serves(dfa, spelling)) return masks.get();
  }
  return nullptr;
}

}  // namespace maskwright::fsm
