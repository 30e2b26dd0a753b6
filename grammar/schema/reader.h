// From JSON to a SchemaGraph.
#pragma once

#include <map>
#include <string_view>

#include "grammar/schema/resources.h"
#include "grammar/schema/schema.h"
#include "grammar/schema/warnings.h"

namespace maskwright::grammar {

/// Reads the schemas that the root can reach. The graph points into `resources`.
SchemaGraph read_schemas(Resources& resources, const SchemaOptions& options,
                         SchemaWarnings& warnings, WorkMeter& work);

/// In any dialect.
bool is_constraining_keyword(std::string_view name);

/// Each constraining keyword, with the dialect that brought it.
std::map<std::string_view, Dialect> constraining_keywords();

}  // namespace maskwright::grammar
