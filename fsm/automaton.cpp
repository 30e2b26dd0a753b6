#include "fsm/automaton.h"

#include <algorithm>
#include <map>

#include "fsm/masks/masker.h"

namespace maskwright::fsm {
namespace {

/// Of the tokens that lower the cost, each step takes the one that lowers it most. Only the longest
/// few are compared, since inside a string there can be a hundred thousand.
std::vector<TokenId> find_witness(const Automaton& automaton) {
  constexpr std::size_t kMostCompared = 64;
  const TokenTables& tables = automaton.tables();
  Stepper stepper(automaton.grammar(), &automaton.costs());
  Position at = stepper.start();
  std::vector<TokenId> witness;
  Recipe recipe;
  SuffixMemo memo;
  TokenSet mask(tables.mask_words());
  for (Cost cost = stepper.cost(at); cost > 0;) {
    recipe.clear();
    Masker(automaton, stepper, --cost, recipe, memo).add_tokens_at(at);
    recipe.expand(mask);
    std::vector<std::pair<std::ptrdiff_t, TokenId>> longest_first;
    for_each_token(mask, [&](TokenId token) {
      longest_first.emplace_back(-std::ssize(tables.usable[token]), token);
    });
    const auto compared = longest_first.begin() + static_cast<std::ptrdiff_t>(std::min(
                                                      kMostCompared, longest_first.size()));
    std::ranges::partial_sort(longest_first, compared);

    const Stepper::Mark mark = stepper.mark();
    TokenId best = longest_first.at(0).second;
    for (const auto& [length, token] : std::span(longest_first.begin(), compared)) {
      Position next = at;
      stepper.step(next, tables.usable[token]);
      if (const Cost after = stepper.cost(next); after < cost && stepper.is_settled(next))
        std::tie(cost, best) = std::pair(after, token);
      stepper.restore(mark);
    }
    stepper.step(at, tables.usable[best]);
    witness.push_back(best);
  }
  return witness;
}

}  // namespace

Automaton::Automaton(std::shared_ptr<const TokenTables> tables, grammar::Grammar grammar,
                     std::size_t mask_bytes)
    : tables_(std::move(tables)),
      grammar_(std::move(grammar)),
      grammar_bytes_(grammar_.memory_bytes()),
      allowance_(mask_bytes) {
  std::map<std::pair<const grammar::Dfa*, grammar::Spelling>, PatternMasks*> by_automaton;
  for (const grammar::PatternRule& rule : grammar_.patterns) {
    PatternMasks*& masks = by_automaton[{rule.set.dfa.get(), rule.spelling}];
    if (masks == nullptr) masks = tables_->shared_masks(rule.set.dfa, rule.spelling);
    if (masks == nullptr) {
      masks =
          own_masks_
              .emplace_back(std::make_unique<PatternMasks>(*tables_, rule.set.dfa, rule.spelling,
                                                           allowance_, PatternMasks::kListedIfOwn))
              .get();
    }
    masks_.push_back(masks);
  }
}

const Costs& Automaton::costs() const {
  std::call_once(costs_once_,
                 [&] { costs_.emplace(grammar_, tables_->trie, tables_->json.most_opened); });
  return *costs_;
}

const std::vector<TokenId>& Automaton::witness() const {
  grammar::limits::kShortestDocument.check(costs().node(grammar::Grammar::kRoot));
  std::call_once(witness_once_, [&] { witness_ = find_witness(*this); });
  return witness_;
}

}  // namespace maskwright::fsm
