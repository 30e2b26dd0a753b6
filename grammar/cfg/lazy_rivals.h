// Makes a lazy terminal's first match end the terminals that began at the same place.
#pragma once

#include "grammar/cfg/cfg.h"

namespace maskwright::grammar {

/// The grammar must be pruned. Returns whether it needs pruning again.
bool cut_rivals_of_lazy_terminals(Cfg& cfg, WorkMeter& work);

}  // namespace maskwright::grammar
