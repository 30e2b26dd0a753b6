// Reads one case from JSON: a test case, a tag, or a schema that may be wrapped.
#pragma once

#include "conformance/corpus.h"
#include "grammar/json/document.h"

namespace maskwright::conformance {

/// Whether `json` is a test case, as opposed to a schema that may be wrapped.
bool is_case(const grammar::Json& json);

/// Throws Error (kInvalid) if `json` holds no case.
void read_case_or_schema(const grammar::Json& json, Case& out);

}  // namespace maskwright::conformance
