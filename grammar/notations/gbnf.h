// Reads GBNF, as llama.cpp, xgrammar and transformers-CFG write it.
#pragma once

#include <string_view>

#include "grammar/notations/scanner.h"
#include "grammar/notations/syntax_builder.h"

namespace maskwright::grammar {

/// Returns the rule `root`.
std::uint32_t read_gbnf(Scanner& in, SyntaxBuilder& builder);

/// Empty if no name is next.
std::string_view read_gbnf_name(Scanner& in);

/// Whether `name ::=` or `name[options] ::=` is next.
bool at_gbnf_definition(Scanner ahead);

}  // namespace maskwright::grammar
