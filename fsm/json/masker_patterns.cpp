// Fits a pattern's cached Reach to the characters and tokens that are left.
//
// Once the minimum length is met, what the ending costs depends on the state alone, so a Reach
// under a ceiling settles the budget.
//
// After a token of n characters, the shortest ending is between what the minimum length still asks
// for and that plus the rule's overshoot, and its cost too has bounds that depend only on n. Both
// the length bound and the budget thus sort tokens by n alone into surely in, surely out, and a
// narrow band between that is checked token by token.
#include <algorithm>
#include <tuple>
#include <utility>

#include "fsm/json/masker.h"

namespace maskwright::fsm {
namespace {

using grammar::CountRange;
using grammar::kUnbounded;
using grammar::PatternRule;

constexpr CountRange kNoLength{1, 0};

struct LengthBands {
  CountRange sure;
  CountRange possible;
  /// Tokens that stop inside a character cost more, and are then not sure at any length.
  bool doubts_unfinished = false;
};

std::uint32_t clamped(Cost count) {
  return static_cast<std::uint32_t>(std::clamp<Cost>(count, 0, kUnbounded));
}

LengthBands length_bands(const PatternRule& rule, std::uint32_t count, const PatternCosts* costs,
                         Cost slack) {
  const CountRange length = rule.set.length;
  LengthBands bands{{1, kUnbounded}, {1, kUnbounded}};
  if (length.max != kUnbounded) {
    bands.possible.max = length.max - count;
    bands.sure.max = clamped(Cost{length.max} - count - rule.overshoot);
  }
  if (rule.overshoot == kUnbounded || Cost{length.min} + rule.overshoot > length.max)
    bands.sure = kNoLength;
  if (costs == nullptr) return bands;

  const auto reaching = [&](std::uint32_t total) {
    return total == kUnbounded ? kNoLength : CountRange{clamped(Cost{total} - count), kUnbounded};
  };
  bands.possible = bands.possible & reaching(costs->possibly_within(slack));
  bands.sure = bands.sure & reaching(costs->surely_within(slack));
  bands.doubts_unfinished = costs->most_after(count) + kLongestUnfinished > slack;
  return bands;
}

Recipe::Base with_lengths(const Reach::Part& part, const TokenLengths& lengths, CountRange band) {
  const std::uint32_t longest = std::min(band.max, part.longest);
  return {part.tokens.get(),
          longest < lengths.longest() ? &lengths.at_most(longest) : nullptr,
          {band.min > 1 ? &lengths.at_most(band.min - 1) : nullptr}};
}

}  // namespace

const Reach& Masker::add_inside(const Position& at, const Thread& thread) {
  const PatternRule& rule = stepper_.grammar().patterns[thread.rule];
  const TokenLengths& lengths = tables_.text.spelled(rule.spelling).lengths();
  const PatternCosts* costs = limit_ ? &stepper_.costs()->pattern(thread.rule) : nullptr;
  const Cost slack = slack_after(at, thread);
  const bool costs_by_state = costs != nullptr && slack >= 0 && rule.owed(at.chars) <= 1;
  const bool has_ceiling = costs_by_state && slack < costs->dearest_ending();
  PatternMasks& masks = automaton_.masks(thread.rule);
  const Reach& reach = recipe_.hold(has_ceiling ? masks.reach(thread.state, {costs, slack})
                                                : masks.reach(thread.state));
  const LengthBands bands = length_bands(rule, at.chars, costs_by_state ? nullptr : costs, slack);
  note_fit(!has_ceiling && !bands.doubts_unfinished);  // The first things that a budget rules out.

  const CountRange present{1, reach.longest};
  if ((bands.possible & present).is_empty()) return reach;

  const auto check = [&](TokenId token) {
    PatternCursor cursor = at.cursor(thread);
    cursor.feed(*rule.set.dfa, rule.spelling, tables_.usable[token]);
    if (costs != nullptr ? costs->from(cursor) <= slack : cursor.can_end(rule)) recipe_.add(token);
  };
  const bool has_doubts =
      bands.doubts_unfinished || (bands.sure & present) != (bands.possible & present);
  for (const Reach::Part& part : reach.parts) {
    Recipe::Base sure = with_lengths(
        part, lengths,
        bands.sure.max < reach.longest ? bands.sure : CountRange{bands.sure.min, kUnbounded});
    if (bands.doubts_unfinished) sure.without[1] = &lengths.unfinished();
    if (!bands.sure.is_empty()) recipe_.add(sure);
    if (!has_doubts) continue;
    const Recipe::Base possible = with_lengths(part, lengths, bands.possible);
    for (std::size_t i = 0; i < part.tokens->size(); ++i) {
      for_each_token(possible.word(i) & (bands.sure.is_empty() ? ~0U : ~sure.word(i)), i, check);
    }
  }
  const auto add_list = [&](std::span<const TokenId> tokens) {
    if (!has_doubts && (bands.sure & present) == present) return recipe_.allow(tokens);
    for (const TokenId token : tokens) {
      if (bands.sure.contains(lengths.of(token)) &&
          !(bands.doubts_unfinished && contains(lengths.unfinished(), token))) {
        recipe_.add(token);
      } else if (bands.possible.contains(lengths.of(token))) {
        check(token);
      }
    }
  };
  std::ranges::for_each(reach.runs, add_list);
  add_list(reach.loose);
  return reach;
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
