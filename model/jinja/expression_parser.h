// Tokens to expressions. Each function throws Error.
#pragma once

#include "model/jinja/syntax.h"
#include "model/jinja/token_reader.h"

namespace maskwright::model::jinja {

Expression parse_expression(TokenReader& tokens);

/// Stops before an `if`, which after a loop's sequence is the loop's filter.
Expression parse_loop_sequence(TokenReader& tokens);

}  // namespace maskwright::model::jinja
