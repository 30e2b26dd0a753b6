// For each state of some rules, the bytes that can be read first from it. With them a step skips
// the edges that cannot take its byte, and a mask skips the tokens that cannot leave a terminal.
//
// A set may hold too many bytes, but never too few. These are a grammar's FIRST sets: a state has
// the bytes of its own terminals, and those of every state that it reaches without reading. So
// before `"<a>"? "x"` the set is `<` and `x`. The states are swept backwards until no set grows.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fsm/vocabulary/byte_set.h"
#include "grammar/rules/rules.h"
#include "grammar/rules/symbols.h"

namespace maskwright::fsm {

// Stand-ins for what follows. UTF-8 holds none of these bytes, nor grammar::kTokenLead, which
// stands for a whole token.

inline constexpr std::uint8_t kEndOfOutput = 0xFE;
/// In a style's graph, for whatever follows the value.
inline constexpr std::uint8_t kEndOfValue = 0xFD;
/// In a grammar's hole, for whatever its parser reads next.
inline constexpr std::uint8_t kEndOfHole = 0xFC;

/// `leaves` has the grammar of each leaf.
std::vector<ByteSet> first_bytes(const grammar::Rules& rules,
                                 std::span<const grammar::Grammar* const> leaves);

/// A superset of the bytes that a pattern can read in a state.
ByteSet bytes_read(const grammar::Dfa& dfa, grammar::DfaState state);

}  // namespace maskwright::fsm
