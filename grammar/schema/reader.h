// From JSON to a SchemaGraph.
#pragma once

#include "grammar/schema/resources.h"
#include "grammar/schema/schema.h"

namespace maskwright::grammar {

/// Reads the schemas that the root can reach. The graph points into `resources`.
SchemaGraph read_schemas(Resources& resources, const SchemaOptions& options, WorkMeter& work);

/// In any dialect.
bool is_constraining_keyword(std::string_view name);

}  // namespace maskwright::grammar
