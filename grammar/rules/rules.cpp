#include "grammar/rules/rules.h"

namespace maskwright::grammar {

std::size_t Rules::memory_bytes() const {
  std::size_t total =
      sizeof(*this) + marks.size() * sizeof(Mark) + values.size() * sizeof(ValueRule);
  for (const State& state : states) {
    total += sizeof(state) + state.literals.memory_bytes() +
             state.literal_targets.size() * sizeof(StateId) + state.edges.size() * sizeof(Edge);
  }
  for (const TextRule& text : texts) total += sizeof(text) + text.excluded.size() * sizeof(Token);
  for (const PatternRule& rule : patterns) total += rule.memory_bytes();
  for (const MarkerScanner& scanner : scanners) total += scanner.memory_bytes();
  for (const std::string& text : strings) total += sizeof(std::string) + text.size();
  return total;
}

}  // namespace maskwright::grammar
