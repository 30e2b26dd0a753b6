// A greedy descent of the costs: of the tokens that lower the cost, each step takes the one that
// lowers it most. Costs are honest, so there always is one, and a step takes one mask. Only the
// longest few tokens are compared, since inside a string there can be a hundred thousand.
//
// Where costs have slack, as for unique items, the descent spends it on whitespace and short
// tokens. So only its text is kept, which is then cut into the fewest tokens.
#include "fsm/witness.h"

#include <algorithm>
#include <tuple>

#include "fsm/json/masker.h"
#include "fsm/vocabulary/fewest_tokens.h"
#include "grammar/json/prefix.h"

namespace maskwright::fsm {
namespace {

constexpr std::size_t kMostCompared = 64;
/// Up to this many tokens are sorted. With more, the vocabulary's own order soon finds enough.
constexpr std::size_t kMostSorted = 1024;

std::vector<TokenId> longest_of(const TokenSet& mask, const TokenTables& tables,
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

std::vector<TokenId> find_witness(const Automaton& automaton, grammar::WorkObserver* observer) {
  const TokenTables& tables = automaton.tables();
  Stepper stepper(automaton.grammar(), &automaton.costs());
  Position at = stepper.start();
  std::string text;
  Recipe recipe;
  SuffixMemo memo;
  TokenSet mask(tables.mask_words());
  grammar::WorkMeter work(observer, grammar::limits::kShortestWork);
  for (Cost cost = stepper.cost(at); cost > 0;) {
    const std::size_t stepped = stepper.work();
    recipe.clear();
    Masker(automaton, stepper, --cost, recipe, memo).add_tokens_at(at);
    recipe.expand(mask);
    const std::vector<TokenId> candidates = longest_of(mask, tables, work);

    const Stepper::Mark mark = stepper.mark();
    TokenId best = candidates.at(0);
    for (const TokenId token : candidates) {
      Position next = at;
      stepper.step(next, tables.usable[token]);
      if (const Cost after = stepper.cost(next); after < cost && stepper.is_settled(next))
        std::tie(cost, best) = std::pair(after, token);
      stepper.restore(mark);
    }
    stepper.step(at, tables.usable[best]);
    text += tables.usable[best];
    work.spend((at.watches.size > 0 ? 32 : 4) * (stepper.work() - stepped));
  }
  const grammar::Grammar& grammar = automaton.grammar();
  if (grammar.is_json && grammar.whitespace != Whitespace::kIndent)
    text = grammar::without_whitespace(text);
  return fewest_tokens(text, tables.trie);
}

}  // namespace maskwright::fsm
