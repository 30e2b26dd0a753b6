#include "grammar/values/grammar.h"

namespace maskwright::grammar {

std::size_t Grammar::memory_bytes() const {
  constexpr std::size_t kAllocation = 32;
  std::size_t total = sizeof(*this) + nodes.size() * (sizeof(Node) + 2 * kAllocation);
  for (const LiteralSet& set : literals) total += set.memory_bytes();
  for (const PatternRule& rule : patterns) total += rule.memory_bytes();
  for (const ArrayRule& rule : arrays) {
    for (const ArrayRule::State& state : rule.states) {
      total += sizeof(state) + kAllocation + sizeof(ArrayRule::Edge) * state.edges.size();
    }
  }
  for (const ObjectRule& rule : objects) {
    total += sizeof(rule) + rule.names.memory_bytes() + rule.conditions.memory_bytes() +
             (sizeof(ObjectRule::Member) + 8) * rule.names.size();
  }
  for (const Warning& warning : warnings)
    total += sizeof(warning) + warning.pointer.size() + warning.reason.size();
  return total;
}

}  // namespace maskwright::grammar
