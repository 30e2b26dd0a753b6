// Finds the witness: one short valid output. A budget that is below the cost of the start can still
// be met by following it.
#pragma once

#include <vector>

#include "fsm/machine.h"
#include "fsm/vocabulary/token_texts.h"
#include "grammar/base/work_meter.h"

namespace maskwright::fsm {

/// The tokens that lead a machine with costs to a place where the output can end.
std::vector<TokenId> find_witness(Machine& machine, const TokenTexts& tokens,
                                  grammar::WorkObserver* observer);

}  // namespace maskwright::fsm
