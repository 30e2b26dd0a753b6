// Fits a pattern's cached Reach to the characters and tokens that are left.
//
// After a token of n characters, the shortest ending is between what the minimum length still asks
// for and that plus the rule's overshoot. Both the length bound and the budget thus sort tokens by
// n alone into surely in, surely out, and a narrow band between that is checked token by token.
#include <algorithm>

#include "fsm/masks/masker.h"

namespace maskwright::fsm {
namespace {

using grammar::CountRange;
using grammar::kUnbounded;
using grammar::PatternRule;

/// The most bytes that can be missing from a character: all but one of a pair of \u escapes.
constexpr Cost kLongestUnfinished = 11;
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

  if (slack < 0) return {kNoLength, kNoLength, true};
  const Cost owed = rule.owed(count);
  const Cost spare_chars = slack / costs->dearest_char() - rule.overshoot;
  bands.possible.min = std::max(1U, clamped(owed - slack));
  bands.sure = spare_chars < 0 ? kNoLength
                               : bands.sure & CountRange{clamped(owed - spare_chars), kUnbounded};
  bands.doubts_unfinished = (spare_chars - owed) * costs->dearest_char() < kLongestUnfinished;
  return bands;
}

Recipe::Base with_lengths(const TokenSet& tokens, const TokenLengths& lengths, CountRange band,
                          std::uint32_t longest) {
  return {&tokens,
          band.max < longest ? &lengths.at_most(band.max) : nullptr,
          {band.min > 1 ? &lengths.at_most(band.min - 1) : nullptr}};
}

}  // namespace

const Reach& Masker::add_inside(const Position& at, const Thread& thread) {
  const PatternRule& rule = stepper_.grammar().patterns[thread.rule];
  const Reach& reach = recipe_.hold(automaton_.masks(thread.rule).reach(thread.state));
  const TokenLengths& lengths = tables_.text.lengths(rule.spelling);
  const PatternCosts* costs = limit_ ? &stepper_.costs()->pattern(thread.rule) : nullptr;
  const Cost slack = slack_after(at, thread);
  const LengthBands bands = length_bands(rule, at.chars, costs, slack);
  note_fit(!bands.doubts_unfinished);  // The first thing that a budget rules out.
  const CountRange present{1, reach.longest};
  if ((bands.possible & present).is_empty()) return reach;

  const auto check = [&](TokenId token) {
    PatternCursor cursor = at.cursor(thread);
    cursor.feed(*rule.set.dfa, rule.spelling, tables_.usable[token]);
    if (costs != nullptr ? costs->from(cursor) <= slack : cursor.can_end(rule)) recipe_.add(token);
  };
  const bool has_doubts =
      bands.doubts_unfinished || (bands.sure & present) != (bands.possible & present);
  if (reach.dense) {
    Recipe::Base sure = with_lengths(*reach.dense, lengths, bands.sure, reach.longest);
    if (bands.doubts_unfinished) sure.without[1] = &lengths.unfinished();
    if (!bands.sure.is_empty()) recipe_.add(sure);
    if (!has_doubts) return reach;
    const Recipe::Base possible =
        with_lengths(*reach.dense, lengths, bands.possible, reach.longest);
    for (std::size_t i = 0; i < reach.dense->size(); ++i) {
      for_each_token(possible.word(i) & (bands.sure.is_empty() ? ~0U : ~sure.word(i)), i, check);
    }
  } else if (!has_doubts && (bands.sure & present) == present) {
    recipe_.allow(reach.sparse);
  } else {
    std::ranges::for_each(reach.sparse, check);
  }
  return reach;
}

// What follows the quote does not depend on the string's text, so each suffix is stepped once for
// all the tokens that have it.
void Masker::add_closers(const Position& at, const Thread& thread, const Reach& reach) {
  if (reach.closer_count == 0) return;
  const PatternRule& rule = stepper_.grammar().patterns[thread.rule];
  const Stepper::Mark mark = stepper_.mark();
  Position closed = at;
  stepper_.end_lexeme_as(closed, thread);
  const std::uint32_t room =
      rule.set.length.max == kUnbounded ? kUnbounded : rule.set.length.max - at.chars;
  walk_suffixes(tables_.json.after_value.root(), closed, reach, {rule.owed(at.chars), room});
  stepper_.restore(mark);
}

void Masker::walk_suffixes(const Node& node, const Position& at, const Reach& reach,
                           CountRange chars) {
  const TokenTrie& trie = tables_.json.after_value;
  const auto add_range = [&](std::uint32_t first, std::uint32_t end) {
    if (reach.closer_count == reach.closers.size() && chars.min == 0 &&
        chars.max >= tables_.json.longest_content) {
      recipe_.allow(trie.tokens().subspan(first, end - first));
      return;
    }
    for (std::uint32_t i = first; i < end; ++i) {
      if (reach.closers[i] && chars.contains(tables_.json.contents[i].chars))
        recipe_.add(trie.tokens()[i]);
    }
  };
  if (node.own_end > node.first_token && fits(at)) add_range(node.first_token, node.own_end);
  const Stepper::Mark mark = stepper_.mark();
  trie.for_each_child(node, [&](std::uint8_t byte, const Node& child) {
    Position next = at;
    if (byte == JsonTokens::kPlainText && takes_any_text(at, child.height)) {
      add_range(child.first_token, child.subtree_end);
    } else if (byte == JsonTokens::kPlainText || stepper_.step(next, byte)) {
      walk_suffixes(child, next, reach, chars);
    }
    stepper_.restore(mark);
  });
}

}  // namespace maskwright::fsm
