// Runs a syntax tree.
#pragma once

#include "model/jinja/syntax.h"
#include "model/jinja/text.h"
#include "model/jinja/value.h"

namespace maskwright::model::jinja {

/// Safe on any thread. Throws Error, which names the line.
Text render(const Block& program, Variables variables);

}  // namespace maskwright::model::jinja
