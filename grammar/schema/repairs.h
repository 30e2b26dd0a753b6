// The slips of schema generators that can mean only one thing. Each is read as it was meant, with a
// warning. All are invalid by the specification, so no valid schema changes its meaning.
#pragma once

#include <optional>
#include <string_view>

#include "grammar/json/document.h"

namespace maskwright::grammar {

/// The member of `schema` with this key, unless it is missing or null.
const Json* find_keyword(const Json& schema, std::string_view key);

/// Whether the keyword is null because a serialiser wrote an unset field so. That is not assumed
/// for `const`, nor for a `type` that is its schema's only keyword, which may mean the type "null".
bool is_unset(const Json& keyword);

/// JSON Schema's name for a type that is in another case, or has a programming language's name:
/// "string" for `STRING` and `str`. "any" stands for every type.
std::optional<std::string_view> type_meant_by(std::string_view name);

/// Whether `schema` is a member of a `properties` keyword.
bool is_property_schema(const Json& schema);

}  // namespace maskwright::grammar
