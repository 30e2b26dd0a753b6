// Finds what the author of a schema probably meant to have an effect, and has none.
#pragma once

#include "grammar/base/work_meter.h"
#include "grammar/schema/resources.h"
#include "grammar/schema/warnings.h"

namespace maskwright::grammar {

/// An extension, or a keyword that was commented out.
bool is_ignored_on_purpose(std::string_view key);

/// Looks at every subschema of the root's document, whether or not it is used.
void warn_of_typos(const Resources& resources, const SchemaOptions& options,
                   SchemaWarnings& warnings, WorkMeter& work);

}  // namespace maskwright::grammar
