// Lark's directives that a JSON object follows. Each reader starts at the object's brace.
#pragma once

#include <string>

#include "grammar/notations/scanner.h"
#include "grammar/notations/syntax_builder.h"

namespace maskwright::grammar {

/// For `%json`. Returns the schema as it was written.
std::string read_schema(Scanner& in, SyntaxBuilder& builder);

/// For `%regex`.
ChunkedText read_substring(Scanner& in, SyntaxBuilder& builder);

/// For `%llguidance`. Returns whether `ignore_once` is set, the one option that changes our texts.
bool read_grammar_options(Scanner& in, SyntaxBuilder& builder);

}  // namespace maskwright::grammar
