// Finds one short document of an automaton.
#pragma once

#include <vector>

#include "fsm/json/automaton.h"

namespace maskwright::fsm {

/// Throws ConstraintError past limits::kShortestWork.
std::vector<TokenId> find_witness(const Automaton& automaton, grammar::WorkObserver* observer);

}  // namespace maskwright::fsm
