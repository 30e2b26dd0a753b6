// Finds what the author of a schema or a tag probably meant to have an effect, and has none.
#pragma once

#include <vector>

#include "conformance/corpus.h"
#include "maskwright/warning.h"

namespace maskwright::conformance {

/// A regex has none, and a grammar only those of its `%json` schemas. Throws ConstraintError if the
/// schema or the tag is not JSON.
std::vector<Warning> find_typos(const Case& subject);

}  // namespace maskwright::conformance
