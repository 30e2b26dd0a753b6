// Saves what it can of a schema that does not compile.
#pragma once

#include <optional>
#include <string>
#include <string_view>

namespace maskwright::server {

/// `schema` with `false` in place of the innermost subschema that holds `pointer`. Nothing if that
/// is the root, or if the result might allow a value that the schema does not.
std::optional<std::string> forbid_subschema(std::string_view schema, std::string_view pointer);

}  // namespace maskwright::server
