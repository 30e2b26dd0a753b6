// JSON as template values: how tools and a request's own template variables come in.
#pragma once

#include <string_view>

#include "model/jinja/value.h"

namespace maskwright::model::jinja {

/// Keeps the order of keys, and marks all text as data. Throws Error.
Value from_json(std::string_view json);

}  // namespace maskwright::model::jinja
