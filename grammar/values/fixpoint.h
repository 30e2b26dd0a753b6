// Facts about nodes that depend on their children, in a grammar that may be recursive.
#pragma once

#include <functional>

#include "grammar/values/grammar.h"

namespace maskwright::grammar {

/// Calls `update` on every node, children mostly first, and again on the parents of each node for
/// which it returned true, until it returns true no more.
void update_until_stable(const Grammar& grammar, const std::function<bool(NodeId)>& update,
                         WorkMeter& work);

/// Removes the alternatives, members and items that no finite value satisfies, and fills in the
/// derived fields of object rules. Returns the deepest node to blame if the root is left empty,
/// and otherwise kNone.
NodeId prune(Grammar& grammar, WorkMeter& work);

}  // namespace maskwright::grammar
