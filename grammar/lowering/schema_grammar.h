// A JSON Schema to the normal form of its values.
#pragma once

#include <string_view>

#include "grammar/values/grammar.h"

namespace maskwright::grammar {

/// Throws ConstraintError.
Grammar grammar_from_schema(std::string_view schema, const SchemaOptions& options,
                            const Alphabet& alphabet, WorkObserver* observer = nullptr,
                            const Embedding& embedding = {});

}  // namespace maskwright::grammar
