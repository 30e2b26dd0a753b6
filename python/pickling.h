// What the extension gives to pickle. maskwright/_pickling.py describes the format, and restores.
#pragma once

#include <nanobind/nanobind.h>

#include <vector>

#include "maskwright/constraint.h"
#include "maskwright/vocabulary.h"
#include "python/guarded_matcher.h"

namespace maskwright::python {

/// What Python knows as Constraint.
struct SourcedConstraint : Constraint {
  /// The call that compiled it. maskwright.Compiler sets this, since it needs the GIL.
  nanobind::object source;
};

/// Each returns what __reduce__ does.
nanobind::object reduce_vocabulary(const Vocabulary& vocabulary);
nanobind::object reduce_constraint(const SourcedConstraint& constraint);
nanobind::object reduce_matcher(GuardedMatcher& matcher);

/// From the state that reduce_vocabulary() gave. Throws Error if it is damaged.
Vocabulary unpack_vocabulary(const nanobind::bytes& packed, std::vector<TokenId> ends);

}  // namespace maskwright::python
