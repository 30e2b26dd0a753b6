// Makes sure that an array of unique items can find the items that it requires.
#pragma once

#include <functional>
#include <string_view>

#include "grammar/values/grammar.h"

namespace maskwright::grammar {

/// Sets Edge::distinct_bytes in a pruned grammar, and empties the rules or states that could run
/// out of values. Where that is not proven to be exact, it calls `on_narrowed` with the rule's
/// node. Returns whether it emptied any, in which case the grammar must be pruned and checked
/// again.
bool secure_unique_items(Grammar& grammar, const std::function<void(NodeId)>& on_narrowed,
                         WorkMeter& work);

}  // namespace maskwright::grammar
