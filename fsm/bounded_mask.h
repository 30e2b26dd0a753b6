// A mask that is made with a limited amount of work, so that no constraint can stall its caller.
//
// Nearly every mask takes a small part of the limit. One that runs out is begun again with only the
// tokens of one byte and the control tokens, which are tried in turn for as long as work allows.
// Those can spell any output, more slowly.
//
// Invariant: the mask holds only allowed tokens, and some if there are any. For that, the limit is
// lifted where a budget leaves only longer tokens.
#pragma once

#include <cstdint>

#include "fsm/machine.h"
#include "fsm/vocabulary/token_texts.h"

namespace maskwright::fsm {

enum class MaskExtent : std::uint8_t {
  kAll,        ///< It has every token that would be allowed with no cost limit.
  kAllWithin,  ///< It has every token within the cost limit.
  kSome,
};

/// Replaces what the recipe held.
MaskExtent make_bounded_mask(Machine& machine, const TokenTexts& tokens, CostLimit limit,
                             std::size_t most_work, Recipe& recipe);

}  // namespace maskwright::fsm
