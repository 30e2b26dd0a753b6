// Divides the work of a grammar between a lexer and a parser.
#pragma once

#include "grammar/cfg/cfg.h"

namespace maskwright::grammar {

/// Joins the alternatives that start alike: `a b | a c` becomes `a (b | c)`.
void factor_prefixes(Cfg& cfg, WorkMeter& work);

/// Afterwards, all text in the rules' bodies is inside terminals. The language stays the same.
void find_terminals(Cfg& cfg, WorkMeter& work);

}  // namespace maskwright::grammar
