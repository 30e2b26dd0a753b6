// xgrammar's macros, such as `Regex("a+")`, written out as plain nodes.
#pragma once

#include <optional>

#include "grammar/notations/rule_names.h"

namespace maskwright::grammar {

/// Reads a macro, if one is next.
std::optional<SyntaxId> read_macro(Scanner& in, SyntaxBuilder& builder, RuleNames& names);

}  // namespace maskwright::grammar
