// Finds what the author of a schema or a tag probably meant to have an effect, and has none.
#pragma once

#include <string>
#include <vector>

#include "conformance/corpus.h"

namespace maskwright::conformance {

struct Warning {
  std::string pointer;
  std::string reason;
};

/// A regex has none. Throws ConstraintError if the schema or the tag is not JSON.
std::vector<Warning> find_typos(const Case& subject);

}  // namespace maskwright::conformance
