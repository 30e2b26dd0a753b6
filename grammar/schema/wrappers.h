// Finds a schema that was saved inside the JSON which sends it to an API: a request, its
// response_format, a {name, schema} pair or a tool. Read as it stands, such a file is a schema of
// unknown keywords, and allows anything.
#pragma once

#include <string>

#include "grammar/json/document.h"

namespace maskwright::grammar {

struct Unwrapped {
  std::string schema;       ///< JSON text.
  std::string pointer;      ///< Where it was. Empty if it had no wrapper.
  std::string description;  ///< The wrapper's, if any.
};

/// Whether `json` is an object with a keyword that constrains values. That is never a wrapper.
bool constrains(const Json& json);

/// The member of `json` that would hold the schema if `json` were a wrapper, or null.
const Json* schema_member(const Json& json);

/// `json` if it is an array, or else the `tools` of a request that has no other schema, or null.
const Json* list_of_schemas(const Json& json);

/// Whether `json` has something in the place where a wrapper has its schema.
bool is_wrapper(const Json& json);

/// Throws ConstraintError (kInvalid) unless `json` is a schema, or wraps exactly one. What it
/// returns is no wrapper.
Unwrapped unwrap(const Json& json);

}  // namespace maskwright::grammar
