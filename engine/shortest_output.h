// A shortest output of a constraint, to show to a person.
#pragma once

#include <functional>
#include <string>

#include "maskwright/constraint.h"
#include "maskwright/vocabulary.h"

namespace maskwright::engine {

/// It has the fewest tokens that the constraint can promise, with control tokens as their names.
/// `before_token`, unless it is empty, can end the search by throwing. Throws ConstraintError if
/// even the shortest output is past a limit.
std::string shortest_output(const Constraint& constraint, const Vocabulary& vocabulary,
                            const std::function<void()>& before_token = {});

}  // namespace maskwright::engine
