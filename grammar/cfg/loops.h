// Takes out of a grammar the recursion that needs no stack.
#pragma once

#include "grammar/cfg/cfg.h"

namespace maskwright::grammar {

/// The language and the captures stay the same. The grammar must be pruned, and stays so.
void turn_recursion_into_loops(Cfg& cfg, WorkMeter& work);

}  // namespace maskwright::grammar
