// Finds the declared properties that no output can have, such as one whose bounds contradict each
// other, or one that the `additionalProperties` of another schema in an `allOf` forbids.
#pragma once

#include <span>
#include <vector>

#include "grammar/schema/schema.h"

namespace maskwright::grammar {

/// The objects that one value can be.
struct ObjectKeys {
  std::vector<SchemaId> schemas;  ///< Those that declare its keys.
  std::vector<NameId> writable;   ///< By some alternative. Sorted, as is the next.
  std::vector<NameId> forbidden;  ///< Named by some alternative, and writable by none.
};

/// The members of `properties` that are forbidden in some value and writable in none. One whose
/// schema is `false`, or the like, is meant so and is left out.
std::vector<const Json*> unwritable_properties(const SchemaGraph& graph,
                                               std::span<const ObjectKeys> values, WorkMeter& work);

}  // namespace maskwright::grammar
