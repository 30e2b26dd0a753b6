// Tokens to expressions. Each function throws Error.
#pragma once

#include "model/jinja/syntax.h"
#include "model/jinja/token_reader.h"

namespace maskwright::model::jinja {

Expression parse_expression(TokenReader& tokens);

/// Stops before an `if`, which after a loop's sequence is the loop's filter.
Expression parse_loop_sequence(TokenReader& tokens);

/// As parse_expression(), but several with commas between them are a tuple.
Expression parse_tuple(TokenReader& tokens);

/// `a | b(1)`, applied to kBlockOutput.
Expression parse_block_filters(TokenReader& tokens);

}  // namespace maskwright::model::jinja
