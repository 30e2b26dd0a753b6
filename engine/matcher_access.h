// What the engine may ask of a Matcher, beyond its public interface.
#pragma once

#include "fsm/sequence.h"
#include "maskwright/matcher.h"

namespace maskwright::engine {

struct MatcherAccess {
  /// What fill_mask() would expand. It lasts until the matcher is next used, and a copy for as long
  /// as the constraint.
  static const fsm::Recipe& recipe(Matcher& matcher) { return matcher.sequence_->recipe(); }

  static fsm::Sequence& sequence(Matcher& matcher) { return *matcher.sequence_; }
};

}  // namespace maskwright::engine
