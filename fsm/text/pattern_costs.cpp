#include "fsm/text/pattern_costs.h"

#include <algorithm>
#include <numeric>

namespace maskwright::fsm {

namespace {

using grammar::kUnbounded;

/// Finding strides takes longer than all the other costs of a small schema. So they are skipped for
/// a short text, and for an automaton that is too large to step in every class.
bool is_worth_strides(const grammar::PatternRule& rule) {
  constexpr std::uint32_t kFewChars = 4;
  constexpr std::size_t kMostEntries = 250'000;
  constexpr std::size_t kMostWithLengths = 4'000'000;
  const grammar::Dfa& dfa = *rule.set.dfa;
  return rule.endings(grammar::Dfa::kStart, rule.set.length.min) > kFewChars &&
         std::size_t{dfa.size()} * dfa.classes().size() <= kMostEntries &&
         rule.endings.cells() * dfa.classes().size() <= kMostWithLengths;
}

/// The fewest bytes that spell a character of each class.
std::vector<std::uint32_t> bytes_by_class(const grammar::PatternRule& rule) {
  const grammar::CharClasses& classes = rule.set.dfa->classes();
  std::vector<std::uint32_t> fewest(classes.size(), kUnbounded);
  grammar::CharReader().for_each_candidate(
      rule.spelling, [&](grammar::CharRange chars, std::uint32_t bytes) {
        classes.for_each_part(chars, [&](grammar::CharRange /*part*/, grammar::CharClass c) {
          fewest[c] = std::min(fewest[c], bytes);
        });
      });
  return fewest;
}

}  // namespace

PatternCosts::PatternCosts(const grammar::PatternRule& rule, const TokenTrie* trie)
    : rule_(rule),
      has_strides_(trie != nullptr && is_worth_strides(rule)),
      tokens_(rule.endings.cells(), kUnbounded),
      most_(std::size_t{rule.set.length.min} + 1, 0),
      least_(most_.size(), kUnbounded) {
  const grammar::Dfa& dfa = *rule.set.dfa;
  const Table class_bytes = bytes_by_class(rule);
  const Strides strides = has_strides_ ? Strides(rule, *trie) : Strides();
  std::vector<DfaState> nearest_first(dfa.size());
  std::iota(nearest_first.begin(), nearest_first.end(), 0);
  std::ranges::sort(nearest_first, {}, [&](DfaState state) { return dfa.shortest(state); });

  for (std::uint32_t owed = 0; owed <= rule.set.length.min; ++owed) {
    if (owed > 0) most_[owed] = most_[owed - 1];
    for (const DfaState state : nearest_first) {
      const std::uint32_t length = rule.endings(state, owed);
      if (length == kUnbounded) continue;
      const std::uint32_t cost = length == 0 ? 0
                                             : std::min(by_a_character(state, owed, class_bytes),
                                                        by_a_stride(state, owed, strides));
      tokens_[cell(state, owed)] = cost;
      most_[owed] = std::max(most_[owed], cost);
      least_[owed] = std::min(least_[owed], cost);
      if (length > 0)
        costliest_char_ = std::max<Cost>(costliest_char_, (cost + length - 1) / length);
    }
  }
  for (std::uint32_t owed = rule.set.length.min; owed > 0; --owed)
    least_[owed - 1] = std::min(least_[owed - 1], least_[owed]);
}

std::uint32_t PatternCosts::by_a_character(DfaState state, std::uint32_t owed,
                                           const Table& class_bytes) const {
  const std::uint32_t owed_next = std::max(owed, 1U) - 1;
  const std::uint32_t length_next = rule_.endings(state, owed) - 1;
  std::uint32_t best = kUnbounded;
  for (grammar::CharClass c = 0; c < class_bytes.size(); ++c) {
    const DfaState next = rule_.set.dfa->row(state)[c];
    if (next != kDead && rule_.endings(next, owed_next) == length_next)
      best = std::min(best, class_bytes[c] + tokens_[cell(next, owed_next)]);
  }
  return best;
}

/// While characters are still owed, the text's length is known, so any stride will do that keeps to
/// the maximum. After that the length is unknown, so a stride must lie on a shortest ending.
std::uint32_t PatternCosts::by_a_stride(DfaState state, std::uint32_t owed,
                                        const Strides& strides) const {
  const grammar::Dfa& dfa = *rule_.set.dfa;
  std::uint32_t best = kUnbounded;
  for (const auto [chars, next] : strides.from(state)) {
    const std::uint32_t count = rule_.set.length.min - owed + chars;
    if (owed > 0 ? rule_.can_end(next, count) : dfa.shortest(next) + chars == dfa.shortest(state))
      best = std::min(best, 1 + tokens_[cell(next, rule_.owed(count))]);
  }
  return best;
}

std::uint32_t PatternCosts::first_count_within(const Table& bounds, Cost slack) const {
  const auto within =
      std::ranges::partition_point(bounds, [&](Cost cost) { return cost <= slack; });
  return within == bounds.begin() ? kUnbounded : static_cast<std::uint32_t>(bounds.end() - within);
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
  if (cursor.reader.pending() == 0) return tokens_[cursor.state];
  Cost best = kUnaffordable;
  for_each_outcome(*rule_.set.dfa, rule_.spelling, cursor.state, cursor.reader,
                   [&](DfaState next, std::uint32_t bytes) {
                     if (next != kDead) best = std::min<Cost>(best, bytes + tokens_[next]);
                   });
  return best;
}

}  // namespace maskwright::fsm
