// A greedy search. At each step it takes the token that lowers the cost most. With the tokens `{`,
// `}` and `{}`, an empty object is thus the one token `{}`.
//
// Some token always lowers the cost (machine.h), so the search ends, and each step takes one mask.
// Only the longest few tokens of a mask are compared, since inside a string there can be a hundred
// thousand.
#include "fsm/witness.h"

#include <algorithm>
#include <tuple>

#include "fsm/text/recipe.h"

namespace maskwright::fsm {
namespace {

constexpr std::size_t kMostCompared = 64;
/// Up to this many allowed tokens are sorted by length. With more, it is quicker to go through the
/// whole vocabulary from its longest token.
constexpr std::size_t kMostSorted = 1024;

std::vector<TokenId> longest_of(const TokenSet& mask, const TokenTexts& tables,
                                grammar::WorkMeter& work) {
  std::vector<TokenId> tokens;
  for (std::size_t i = 0; i < mask.size() && tokens.size() <= kMostSorted; ++i)
    for_each_token(mask[i], i, [&](TokenId token) { tokens.push_back(token); });
  if (const std::size_t count = tokens.size(); count <= kMostSorted) {
    std::ranges::sort(tokens, {}, [&](TokenId token) {
      return std::pair(-std::ssize(tables.usable[token]), token);
    });
    tokens.resize(std::min(count, kMostCompared));
    work.spend(mask.size() + 8 * count);
    return tokens;
  }
  tokens.clear();
  std::size_t seen = 0;
  for (; tokens.size() < kMostCompared; ++seen) {
    const TokenId token = tables.longest_first.at(seen);
    if (contains(mask, token)) tokens.push_back(token);
  }
  work.spend(2 * mask.size() + seen / 4);
  return tokens;
}

}  // namespace

std::vector<TokenId> find_witness(Machine& machine, const TokenTexts& tokens,
                                  grammar::WorkObserver* observer) {
  std::vector<TokenId> output;
  Recipe recipe;
  TokenSet mask(tokens.mask_words());
  grammar::WorkMeter work(observer, grammar::limits::kShortestWork);
  const Metered metered(machine, work);
  for (Cost cost = machine.cost(); cost > 0 && !machine.is_complete();) {
    recipe.clear();
    machine.add_tokens(--cost, recipe);
    recipe.expand(mask);
    if (std::ranges::any_of(tokens.ends, [&](TokenId end) { return contains(mask, end); })) break;
    const std::vector<TokenId> candidates = longest_of(mask, tokens, work);

    TokenId best = candidates.at(0);
    for (const TokenId token : candidates) {
      if (const Cost after = machine.cost_after(token); after < cost)
        std::tie(cost, best) = std::pair(after, token);
    }
    machine.replay(best);
    output.push_back(best);
  }
  return output;
}

}  // namespace maskwright::fsm
