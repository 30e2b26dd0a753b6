// ExtraKeys::kForbid, applied to a value's objects once their negation is gone.
#pragma once

#include <span>
#include <vector>

#include "grammar/lowering/shape.h"

namespace maskwright::grammar {

/// The alternatives without their undeclared keys, where they declare properties and are silent
/// about others. It only removes values, and leaves some alternative.
std::vector<ObjectShape> without_extra_keys(std::span<const ObjectShape> objects);

}  // namespace maskwright::grammar
