// Finds what the author of a schema or a tag probably meant to have an effect, and has none.
#pragma once

#include <span>
#include <vector>

#include "conformance/corpus.h"
#include "grammar/json/document.h"
#include "maskwright/warning.h"

namespace maskwright::conformance {

/// A regex has none, and a grammar only those of its `%json` schemas. Throws ConstraintError if a
/// tag is not JSON.
std::vector<Warning> find_typos(const Case& subject);

/// The members that a tag's formats do not have.
std::vector<Warning> find_unknown_members(const grammar::Json& tag);

/// Appends those that are not there yet. A constraint's warnings repeat the typos of its schemas.
void add_new(std::span<const Warning> more, std::vector<Warning>& warnings);

}  // namespace maskwright::conformance
