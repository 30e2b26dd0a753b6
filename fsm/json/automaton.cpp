#include "fsm/json/automaton.h"

#include <map>

#include "fsm/witness.h"

namespace maskwright::fsm {

Automaton::Automaton(std::shared_ptr<const TokenTables> tables, grammar::Grammar grammar,
                     std::size_t mask_bytes)
    : tables_(std::move(tables)),
      grammar_(std::move(grammar)),
      table_bytes_(grammar_.memory_bytes()),
      allowance_(mask_bytes) {
  std::map<std::pair<const grammar::Dfa*, grammar::Spelling>, PatternMasks*> by_automaton;
  for (const grammar::PatternRule& rule : grammar_.patterns) {
    PatternMasks*& masks = by_automaton[{rule.set.dfa.get(), rule.spelling}];
    if (masks == nullptr) masks = tables_->text.shared_masks(rule.set.dfa, rule.spelling);
    if (masks == nullptr) {
      masks = own_masks_
                  .emplace_back(std::make_unique<PatternMasks>(tables_->text, rule.set.dfa,
                                                               rule.spelling, allowance_,
                                                               PatternMasks::kListedIfOwn))
                  .get();
    }
    masks_.push_back(masks);
  }
}

const Costs& Automaton::costs() const {
  std::call_once(costs_once_, [&] {
    costs_.emplace(grammar_, tables_->trie, tables_->json.most_opened);
    table_bytes_ += costs_->memory_bytes();
  });
  return *costs_;
}

const std::vector<TokenId>& Automaton::witness(grammar::WorkObserver* observer) const {
  grammar::limits::kShortestDocument.check(costs().node(grammar::Grammar::kRoot));
  std::call_once(witness_once_, [&] {
    witness_ = find_witness(*this, observer);
    table_bytes_ += witness_.capacity() * sizeof(TokenId);
  });
  return witness_;
}

}  // namespace maskwright::fsm
