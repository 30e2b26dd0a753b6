// A mask that is made with a limited amount of work, so that no constraint can stall its caller.
//
// Nearly every mask takes a small part of the limit. If one runs out of work, it is started again
// with only the one-byte tokens and the control tokens, which are tried one by one for as long as
// work allows. The model can still write any output with those, though it takes more tokens.
//
// Invariant: the mask holds only allowed tokens, and is empty only if none is allowed. To keep
// that, the limit on work is lifted if a token budget leaves only longer tokens.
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
