// From the text of a grammar to its syntax.
#pragma once

#include <string_view>

#include "grammar/notations/syntax.h"
#include "maskwright/grammar_notation.h"

namespace maskwright::grammar {

/// Throws ConstraintError.
GrammarSyntax read_grammar(std::string_view source, Notation notation, WorkMeter& work);

}  // namespace maskwright::grammar
