// From the shape of an array to an automaton over its items.
#pragma once

#include "grammar/lowering/lowering.h"
#include "grammar/values/grammar.h"

namespace maskwright::grammar {

/// The rule's items are conjunctions, not yet nodes. No edge leads to an earlier state.
ArrayRule array_automaton(const ArrayShape& array, Lowering& lowering, WorkMeter& work);

}  // namespace maskwright::grammar
