#include "fsm/stepper/pattern_costs.h"

#include <algorithm>
#include <numeric>

namespace maskwright::fsm {

using grammar::kUnbounded;

PatternCosts::PatternCosts(const grammar::PatternRule& rule)
    : rule_(rule), bytes_(rule.endings.cells(), kUnbounded) {
  const grammar::Dfa& dfa = *rule.set.dfa;
  std::vector<std::uint32_t> class_bytes(dfa.classes().size(), kUnbounded);
  grammar::CharReader().for_each_candidate(
      rule.spelling, [&](grammar::CharRange chars, std::uint32_t bytes) {
        dfa.classes().for_each_part(chars, [&](grammar::CharRange /*part*/, grammar::CharClass c) {
          class_bytes[c] = std::min(class_bytes[c], bytes);
        });
      });
  std::vector<DfaState> nearest_first(dfa.size());
  std::iota(nearest_first.begin(), nearest_first.end(), 0);
  std::ranges::sort(nearest_first, {}, [&](DfaState state) { return dfa.shortest(state); });

  for (std::uint32_t owed = 0; owed <= rule.set.length.min; ++owed) {
    const std::uint32_t owed_next = std::max(owed, 1U) - 1;
    for (const DfaState state : nearest_first) {
      const std::uint32_t length = rule.endings(state, owed);
      std::uint32_t& best = bytes_[cell(state, owed)];
      if (length == 0) best = 0;
      if (length == 0 || length == kUnbounded) continue;
      for (grammar::CharClass c = 0; c < class_bytes.size(); ++c) {
        const DfaState next = dfa.row(state)[c];
        if (next == kDead || rule.endings(next, owed_next) != length - 1) continue;
        best = std::min(best, class_bytes[c] + bytes_[cell(next, owed_next)]);
      }
      dearest_char_ = std::max<Cost>(dearest_char_, (best + length - 1) / length);
      dearest_ending_ = std::max<Cost>(dearest_ending_, best);
    }
  }
}

Cost PatternCosts::from(const PatternCursor& cursor) const {
  if (cursor.reader.pending() == 0) {
    return rule_.can_end(cursor.state, cursor.count) ? from(cursor.state, cursor.count)
                                                     : kUnaffordable;
  }
  Cost best = kUnaffordable;
  for_each_outcome(*rule_.set.dfa, rule_.spelling, cursor.state, cursor.reader,
                   [&](DfaState next, std::uint32_t bytes) {
                     if (rule_.can_end(next, cursor.count + 1))
                       best = std::min(best, bytes + from(next, cursor.count + 1));
                   });
  return best;
}

Cost PatternCosts::unbounded_from(const PatternCursor& cursor) const {
  if (cursor.reader.pending() == 0) return bytes_[cursor.state];
  Cost best = kUnaffordable;
  for_each_outcome(*rule_.set.dfa, rule_.spelling, cursor.state, cursor.reader,
                   [&](DfaState next, std::uint32_t bytes) {
                     if (next != kDead) best = std::min<Cost>(best, bytes + bytes_[next]);
                   });
  return best;
}

}  // namespace maskwright::fsm
