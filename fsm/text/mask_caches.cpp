#include "fsm/text/mask_caches.h"

#include <map>

namespace maskwright::fsm {

MaskCaches::MaskCaches(const TextTables& tables, std::span<const grammar::PatternRule> patterns,
                       std::size_t most_bytes)
    : allowance_(most_bytes) {
  std::map<std::pair<const grammar::Dfa*, grammar::Spelling>, PatternMasks*> by_automaton;
  for (const grammar::PatternRule& rule : patterns) {
    PatternMasks*& masks = by_automaton[{rule.set.dfa.get(), rule.spelling}];
    if (masks == nullptr) masks = tables.shared_masks(rule.set.dfa, rule.spelling);
    if (masks == nullptr) {
      own_.push_back(std::make_unique<PatternMasks>(tables, rule.set.dfa, rule.spelling, allowance_,
                                                    PatternMasks::kListedIfOwn));
      masks = own_.back().get();
    }
    masks_.push_back(masks);
  }
}

}  // namespace maskwright::fsm
