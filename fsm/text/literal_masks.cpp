#include "fsm/text/literal_masks.h"

namespace maskwright::fsm {
namespace {

/// Finding this many tokens takes a few times as long as copying a mask.
constexpr std::size_t kWorthASet = 128;
/// The start of this many literals takes about a tenth of a millisecond to find.
constexpr std::uint32_t kPreparedLiterals = 1024;

}  // namespace

LiteralMasks::LiteralMasks(const TokenTexts& tokens, std::span<const grammar::LiteralSet> literals,
                           std::size_t most_bytes)
    : tokens_(tokens), literals_(literals), allowance_(most_bytes) {
  for (grammar::RuleId rule = 0; rule < literals.size(); ++rule) {
    if (Recipe unused; literals[rule].size() >= kPreparedLiterals)
      add(rule, literals[rule].all(), 0, unused);
  }
}

void LiteralMasks::add(grammar::RuleId rule, grammar::LiteralRange range, std::size_t depth,
                       Recipe& recipe) {
  const std::tuple key(rule, range.first, range.end, depth);
  std::unique_lock lock(mutex_);
  if (const auto known = known_.find(key); known != known_.end())
    return recipe.add({&known->second});
  lock.unlock();
  std::vector<TokenId> found;
  for_each_start(literals_[rule], range, depth, tokens_.trie, tokens_.trie.root(),
                 [&](std::span<const TokenId> tokens, grammar::LiteralRange, std::size_t) {
                   found.insert(found.end(), tokens.begin(), tokens.end());
                 });
  for (const TokenId token : found) recipe.add(token);
  if (found.size() < kWorthASet || !allowance_.try_take(sizeof(MaskWord) * tokens_.mask_words()))
    return;
  TokenSet set(tokens_.mask_words());
  for (const TokenId token : found) insert(set, token);
  lock.lock();
  known_.try_emplace(key, std::move(set));
}

}  // namespace maskwright::fsm
