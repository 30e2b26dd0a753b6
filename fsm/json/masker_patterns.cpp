// The tokens that go on with a pattern's text, and those that close its quotes.
#include <algorithm>
#include <tuple>
#include <utility>

#include "fsm/json/masker.h"
#include "fsm/text/pattern_tokens.h"

namespace maskwright::fsm {

using grammar::CountRange;
using grammar::kUnbounded;
using grammar::PatternRule;

const Reach& Masker::add_inside(const Position& at, const Thread& thread) {
  const PatternText text{stepper_.grammar().patterns[thread.rule], automaton_.masks(thread.rule),
                         limit_ ? &stepper_.costs()->pattern(thread.rule) : nullptr};
  const AddedTokens added =
      add_pattern_tokens(tables_.text, text, at.cursor(thread), slack_after(at, thread), recipe_);
  note_fit(!added.is_near_limit);
  return added.reach;
}

// What follows the quote does not depend on the string's text, so each suffix is stepped once for
// all the tokens that have it.
std::span<const Slice> Masker::suffixes(const Position& at, const Thread& thread) {
  const bool is_known = memo_.frame == at.frame && memo_.phase == at.phase &&
                        memo_.owner == thread.owner && memo_.region == thread.region &&
                        limit_.value_or(kUnaffordable) >= memo_.least_limit;
  if (is_known) return memo_.suffixes;
  memo_.suffixes.clear();
  const bool was_near_limit = std::exchange(is_near_limit_, false);
  highest_cost_ = 0;
  const Stepper::Mark mark = stepper_.mark();
  Position closed = at;
  stepper_.end_text_as(closed, thread);
  visit(tables_.json.after_quote, tables_.json.after_quote.root(), closed);
  stepper_.restore(mark);

  // A walk that had no limit says nothing about costs, and one that met it is no use without it.
  memo_.least_limit = limit_ ? highest_cost_ : kUnaffordable;
  memo_.frame = is_near_limit_ ? grammar::kNone : at.frame;
  std::tie(memo_.phase, memo_.owner, memo_.region) =
      std::tie(at.phase, thread.owner, thread.region);
  is_near_limit_ = is_near_limit_ || was_near_limit;
  return memo_.suffixes;
}

void Masker::add_closers(const Position& at, const Thread& thread, const Reach& reach) {
  if (reach.closer_count == 0) return;
  const JsonTokens& json = tables_.json;
  const PatternRule& rule = stepper_.grammar().patterns[thread.rule];
  const CountRange chars{rule.owed(at.chars), rule.set.length.max == kUnbounded
                                                  ? kUnbounded
                                                  : rule.set.length.max - at.chars};
  const bool takes_all = reach.closer_count == reach.closers.size() && chars.min == 0 &&
                         chars.max >= json.longest_content;
  for (const auto [first, size] : suffixes(at, thread)) {
    if (takes_all) recipe_.allow(json.after_quote.tokens().subspan(first, size));
    for (std::uint32_t i = first; i < first + size && !takes_all; ++i) {
      if (reach.closers[i] && chars.contains(json.contents[i].chars))
        recipe_.add(json.after_quote.tokens()[i]);
    }
  }
}

}  // namespace maskwright::fsm
