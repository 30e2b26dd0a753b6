// Removes the numbers for which rounding would change the verdict of `multipleOf` or `integer`.
//
// Most validators read a number as a double before they judge it. 1.00000000000000000001 is then an
// integer, and 9007199254740993 is no longer a multiple of 3.
//
// A double keeps 15 significant digits, and every integer below 9e15. Longer numbers are safe in
// two cases. A multiple of 2^n or of 10^-n rounds to another such multiple. And a number such as
// 0.30000000000000004 never rounds to a multiple of 1, since its first 15 digits show that it is
// not near one.
#pragma once

#include "grammar/number/number_set.h"

namespace maskwright::grammar {

/// Those of `texts` on which the set's steps give the same verdict as decimals and as doubles.
TextSet unchanged_by_rounding(TextSet texts, const NumberSet& set, WorkMeter& work);

}  // namespace maskwright::grammar
