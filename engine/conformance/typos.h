// Finds what a schema's author probably meant to have an effect, and has none.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "maskwright/schema_options.h"

namespace maskwright::conformance {

struct Warning {
  std::string pointer;
  std::string reason;
};

/// Throws ConstraintError if `schema` is not JSON.
std::vector<Warning> find_typos(std::string_view schema, const SchemaOptions& options);

}  // namespace maskwright::conformance
