// Random objects with enough rules that they are kept apart rather than multiplied out.
#pragma once

#include <string>

#include "tests/grammar/random.h"

namespace maskwright::test {

/// Its keys are single letters, and its rules share them freely.
std::string random_form(Random& random);

/// An object with some of those keys, in the form's order unless `is_shuffled`.
std::string random_answers(Random& random, bool is_shuffled);

}  // namespace maskwright::test
