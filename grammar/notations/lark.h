// Reads Lark, as llguidance and OpenAI take it.
#pragma once

#include "grammar/notations/scanner.h"
#include "grammar/notations/syntax_builder.h"

namespace maskwright::grammar {

/// Returns the rule `start`.
std::uint32_t read_lark(Scanner& in, SyntaxBuilder& builder);

}  // namespace maskwright::grammar
