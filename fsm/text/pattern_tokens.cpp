// Filters a pattern's cached Reach by the characters and the tokens that are left.
//
// Whether a token fits depends mostly on its length. After a token of n characters, the shortest
// ending is at least what the minimum length still asks for, and at most that plus the rule's
// overshoot. The ending's cost also has bounds that depend only on n. So tokens fall into three
// bands by length: surely allowed, surely not, and a narrow band between, which is checked token by
// token. For any text with room for 5 more characters, the sure band is 1 to 5, and nothing is
// checked.
//
// Once the minimum length is met, the ending's cost depends on the state alone. The budget is then
// handled by a Reach under a Ceiling, and only the maximum length by bands.
#include "fsm/text/pattern_tokens.h"

#include <algorithm>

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

/// Calls check(token) for the tokens of the part that are possible but not sure.
template <class Check>
void check_doubts(const Reach::Part& part, const TokenLengths& lengths, const LengthBands& bands,
                  const Recipe::Base& sure, Check check) {
  const CountRange possible = bands.possible & CountRange{1, part.longest};
  // Usually only a few long tokens are in doubt, and listing those is quicker than a pass.
  if (!bands.doubts_unfinished && bands.sure.contains(possible.min)) {
    if (possible.max <= bands.sure.max) return;
    if (const auto longer = lengths.within({bands.sure.max + 1, possible.max});
        longer.size() < part.tokens->size()) {
      for (const TokenId token : longer) {
        if (contains(*part.tokens, token)) check(token);
      }
      return;
    }
  }
  const Recipe::Base all = with_lengths(part, lengths, bands.possible);
  for (std::size_t i = 0; i < part.tokens->size(); ++i)
    for_each_token(all.word(i) & (bands.sure.is_empty() ? ~0U : ~sure.word(i)), i, check);
}

/// Adds the tokens of a Reach that are surely in, and calls check(token) for those in doubt.
template <class Check>
void add_by_length(const Reach& reach, const TokenLengths& lengths, const LengthBands& bands,
                   Check check, Recipe& recipe) {
  const CountRange present{1, reach.longest};
  if ((bands.possible & present).is_empty()) return;
  const bool has_doubts =
      bands.doubts_unfinished || (bands.sure & present) != (bands.possible & present);
  for (const Reach::Part& part : reach.parts) {
    Recipe::Base sure = with_lengths(
        part, lengths,
        bands.sure.max < reach.longest ? bands.sure : CountRange{bands.sure.min, kUnbounded});
    if (bands.doubts_unfinished) sure.without[1] = &lengths.unfinished();
    if (!bands.sure.is_empty()) recipe.add(sure);
    if (has_doubts) check_doubts(part, lengths, bands, sure, check);
  }
  const auto add_list = [&](std::span<const TokenId> tokens) {
    if (!has_doubts && (bands.sure & present) == present) return recipe.allow(tokens);
    for (const TokenId token : tokens) {
      if (bands.sure.contains(lengths.of(token)) &&
          !(bands.doubts_unfinished && contains(lengths.unfinished(), token))) {
        recipe.add(token);
      } else if (bands.possible.contains(lengths.of(token))) {
        check(token);
      }
    }
  };
  std::ranges::for_each(reach.runs, add_list);
  add_list(reach.loose);
}

}  // namespace

AddedTokens add_pattern_tokens(const TextTables& tables, const PatternText& text,
                               const PatternCursor& at, Cost slack, Recipe& recipe) {
  const PatternRule& rule = text.rule;
  const PatternCosts* costs = text.costs;
  const bool costs_by_state = costs != nullptr && slack >= 0 && rule.owed(at.count) <= 1;
  const bool has_ceiling = costs_by_state && slack < costs->costliest_ending();
  const Reach& reach =
      recipe.hold(has_ceiling ? text.masks.reach(at.state, {costs, slack}, text.meter)
                              : text.masks.reach(at.state, text.meter));
  const LengthBands bands = length_bands(rule, at.count, costs_by_state ? nullptr : costs, slack);
  const auto check = [&](TokenId token) {
    spend(text.meter, 2 * tables.tokens().usable[token].size());
    PatternCursor cursor = at;
    cursor.feed(*rule.set.dfa, rule.spelling, tables.tokens().usable[token]);
    if (costs != nullptr ? costs->from(cursor) <= slack : cursor.can_end(rule)) recipe.add(token);
  };
  add_by_length(reach, tables.spelled(rule.spelling).lengths(), bands, check, recipe);
  // If neither holds, the budget has ruled out no token.
  return {reach, has_ceiling || bands.doubts_unfinished};
}

}  // namespace maskwright::fsm
