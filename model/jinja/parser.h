// Template source to a syntax tree.
#pragma once

#include <string_view>

#include "model/jinja/syntax.h"

namespace maskwright::model::jinja {

/// Throws Error, which names the line.
Block parse(std::string_view source);

}  // namespace maskwright::model::jinja
