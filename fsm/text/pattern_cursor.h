// A place in a pattern, which may be in the middle of a character.
#pragma once

#include <bit>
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

/// Whether holds(next state) is true for any of the characters. The first one usually settles it.
template <class Holds>
bool any_move(const grammar::Dfa& dfa, DfaState state, grammar::CharRange chars, Holds holds) {
  bool found = holds(dfa.next(state, chars.first));
  if (found) return true;
  dfa.classes().for_each_part(chars, [&](grammar::CharRange /*part*/, grammar::CharClass c) {
    found = found || holds(dfa.row(state)[c]);
  });
  return found;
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
    if (live || (spelling == grammar::Spelling::kAnyEscape && reader.in_escape())) return true;
    reader.for_each_candidate(spelling, [&](grammar::CharRange chars, std::uint32_t /*bytes*/) {
      live = live || any_move(dfa, state, chars, [](DfaState next) { return next != kDead; });
    });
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

/// Whether the text can end after one more byte that needs no escape, and for which is_free()
/// holds.
template <class IsFree>
bool can_end_with_a_byte(const grammar::PatternRule& rule, const PatternCursor& cursor,
                         IsFree is_free) {
  if (cursor.reader.pending() > 0 || cursor.count >= rule.set.length.max) return false;
  const grammar::Dfa& dfa = *rule.set.dfa;
  for (std::size_t word = 2; word-- > 0;) {
    for (std::uint64_t left = dfa.ascii_read(cursor.state).bits[word]; left != 0;
         left &= left - 1) {
      const auto byte = static_cast<std::uint8_t>(64 * word + std::countr_zero(left));
      if (byte > '"' && byte != '\\' && byte != 0x7F && is_free(byte) &&
          rule.ends_here(dfa.next(cursor.state, byte), cursor.count + 1))
        return true;
    }
  }
  return false;
}

}  // namespace maskwright::fsm
