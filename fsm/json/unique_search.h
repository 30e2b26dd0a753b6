// Whether an item that may yet repeat an earlier one has a way not to.
//
// Until an item is known to be new, the grammar's promise of no dead ends does not cover it. A
// position there is viable only if a search finds bytes that lead to one that is covered. The
// search stays within the finitely many facts, and nearly always ends at the first free choice.
#pragma once

#include <optional>

#include "fsm/json/stepper.h"

namespace maskwright::fsm {

/// Leaves the stepper as it was.
bool can_settle(Stepper& stepper, const Position& from, std::optional<Cost> limit);

}  // namespace maskwright::fsm
