// For each state of some rules, the bytes that can be read first from it. With them a step skips
// the edges that cannot take its byte, and a mask skips the tokens that cannot leave a terminal.
//
// A set may hold too many bytes, and never too few. It is the least solution of "a state's set
// holds those of the states that it reaches without reading", found by sweeps against the edges'
// order.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "fsm/vocabulary/byte_set.h"
#include "grammar/rules/rules.h"
#include "grammar/rules/symbols.h"

namespace maskwright::fsm {

// UTF-8 holds none of these, nor grammar::kTokenLead, which stands for a whole token.

inline constexpr std::uint8_t kEndOfOutput = 0xFE;
/// In a style's graph, for whatever follows the value.
inline constexpr std::uint8_t kEndOfValue = 0xFD;
/// In a grammar's hole, for whatever its parser reads next.
inline constexpr std::uint8_t kEndOfHole = 0xFC;

/// `leaves` has the grammar of each leaf.
std::vector<ByteSet> first_bytes(const grammar::Rules& rules,
                                 std::span<const grammar::Grammar* const> leaves);

/// At least the bytes that a pattern can read in a state.
ByteSet bytes_read(const grammar::Dfa& dfa, grammar::DfaState state);

}  // namespace maskwright::fsm
