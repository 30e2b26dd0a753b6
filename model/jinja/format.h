// Python's two ways to fill in a string, without widths or precisions. Both throw Error.
#pragma once

#include "model/jinja/builtins.h"

namespace maskwright::model::jinja {

/// pattern % values, with %s, %r, %d, %i, %(name)s and %%.
Text format_percent(const Text& pattern, const Arguments& values);

/// pattern.format(values), with {}, {0}, {name}, {{ and }}.
Text format_braces(const Text& pattern, const Arguments& values);

}  // namespace maskwright::model::jinja
