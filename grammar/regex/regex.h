// From the text of a regex to the set of strings that it matches.
#pragma once

#include <string_view>

#include "grammar/regex/nfa.h"
#include "grammar/text/text_set.h"

namespace maskwright::grammar {

/// Throws ConstraintError, without a pointer.
TextSet compile_regex(std::string_view pattern, Anchoring anchoring, WorkMeter& work);

}  // namespace maskwright::grammar
