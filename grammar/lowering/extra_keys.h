// ExtraKeys::kForbid, applied to a value's objects once their negation is gone.
#pragma once

#include <span>
#include <vector>

#include "grammar/lowering/shape.h"

namespace maskwright::grammar {

/// Forbids undeclared keys in each alternative that declares properties and says nothing of other
/// keys. This only removes values, and always leaves at least one alternative.
std::vector<ObjectShape> without_extra_keys(std::span<const ObjectShape> objects);

}  // namespace maskwright::grammar
