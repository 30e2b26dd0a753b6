// A place in a pattern, which may be in the middle of a character.
#pragma once

#include <cstdint>
#include <string_view>

#include "grammar/values/grammar.h"

namespace maskwright::fsm {

using grammar::DfaState;
using grammar::kDead;

/// The state after the character that `reader` has just completed.
inline DfaState after_char(const grammar::Dfa& dfa, grammar::Spelling spelling, DfaState state,
                           const grammar::CharReader& reader) {
  if (spelling == grammar::Spelling::kAnyEscape) return state;  // Only "any string" is spelled so.
  return reader.is_canonical() ? dfa.next(state, reader.character()) : kDead;
}

/// Calls visit(next state, bytes left) for the ways to finish the character that `reader` has
/// begun, or with none begun, for the ways to write one. Some next states are kDead.
template <class Visit>
void for_each_outcome(const grammar::Dfa& dfa, grammar::Spelling spelling, DfaState state,
                      const grammar::CharReader& reader, Visit visit) {
  if (spelling == grammar::Spelling::kAnyEscape && reader.in_escape()) {
    visit(state, reader.bytes_to_finish_escape());
    return;
  }
  reader.for_each_candidate(spelling, [&](grammar::CharRange chars, std::uint32_t bytes_left) {
    dfa.classes().for_each_part(chars, [&](grammar::CharRange /*part*/, grammar::CharClass c) {
      visit(dfa.row(state)[c], bytes_left);
    });
  });
}

struct PatternCursor {
  DfaState state = grammar::Dfa::kStart;
  std::uint32_t count = 0;  ///< Of whole characters.
  grammar::CharReader reader;

  bool operator==(const PatternCursor&) const = default;

  /// False if the automaton dies. Lengths and unfinished characters are not looked at.
  bool feed(const grammar::Dfa& dfa, grammar::Spelling spelling, std::uint8_t byte) {
    const grammar::CharReader::Result result = reader.feed(byte, spelling);
    if (result != grammar::CharReader::Result::kComplete)
      return result == grammar::CharReader::Result::kPartial;
    state = after_char(dfa, spelling, state, reader);
    ++count;
    return state != kDead;
  }

  bool feed(const grammar::Dfa& dfa, grammar::Spelling spelling, std::string_view bytes) {
    return std::ranges::all_of(
        bytes, [&](char byte) { return feed(dfa, spelling, static_cast<std::uint8_t>(byte)); });
  }

  /// Whether the text can go on to an end, whatever its length.
  bool is_live(const grammar::Dfa& dfa, grammar::Spelling spelling) const {
    bool live = reader.pending() == 0;
    if (!live)
      for_each_outcome(dfa, spelling, state, reader,
                       [&](DfaState next, std::uint32_t) { live |= next != kDead; });
    return live;
  }

  /// Whether it can do so within the rule's lengths.
  bool can_end(const grammar::PatternRule& rule) const {
    if (reader.pending() == 0) return rule.can_end(state, count);
    bool can = false;
    for_each_outcome(*rule.set.dfa, rule.spelling, state, reader,
                     [&](DfaState next, std::uint32_t) { can |= rule.can_end(next, count + 1); });
    return can;
  }
};

}  // namespace maskwright::fsm
