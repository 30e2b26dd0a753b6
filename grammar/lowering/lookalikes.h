// Raw strings that a parser would take for a value of another type.
//
// Under `string | integer >= 10`, the raw text `1` is a valid string, but a parser that tries the
// integer first reads an invalid 1. Where the other type allows all its values there is no such
// harm, so the common `string | null` keeps every string.
#pragma once

#include "grammar/lowering/shape.h"

namespace maskwright::grammar {

/// The texts that might be read as a value which the shape rules out, though it has that type.
/// Null if there are none.
DfaPtr lookalikes(const Shape& shape, WorkMeter& work);

}  // namespace maskwright::grammar
