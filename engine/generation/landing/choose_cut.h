// Which cut a draft that is over its budget should take next.
#pragma once

#include <cstddef>
#include <optional>

#include "engine/generation/landing/draft.h"

namespace maskwright::generation {

/// Nothing if there is no cut that leaves every other value as the model means it. With `can_wait`,
/// also nothing if more of the draft would allow a better choice.
std::optional<fsm::Cut> choose_cut(const Draft& draft, std::size_t budget, bool can_wait);

/// How many of the output's tokens, up to `most`, can be sent now. The rest are held back, so that
/// the draft can still be cut before its unfinished item.
std::size_t sendable_length(const Draft& draft, std::size_t most);

}  // namespace maskwright::generation
