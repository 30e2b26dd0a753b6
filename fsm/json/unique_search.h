// Decides whether an item that may yet repeat an earlier one can still avoid that.
//
// With the items "ab" and "cd" to choose from, `["ab", "a` follows the grammar, but is a dead end.
// So until an item is known to be new, a position counts as viable only if a search finds bytes
// that make it new. The search can follow only the earlier items' facts, which are finitely many,
// and nearly always ends at the first free choice.
#pragma once

#include <optional>

#include "fsm/json/stepper.h"

namespace maskwright::fsm {

/// Leaves the stepper as it was.
bool can_settle(Stepper& stepper, const Position& from, std::optional<Cost> limit);

}  // namespace maskwright::fsm
