#include "grammar/values/conditions.h"

#include "grammar/values/grammar.h"

namespace maskwright::grammar {

std::vector<Conditions::Test> Conditions::fewest_required() const {
  if (is_empty()) return {};
  std::vector<Circuit::Price> prices;
  prices.reserve(tests.size() + circuit.gates.size());
  for (const Test& test : tests)
    prices.push_back(!test.required ? 0 : test.value == kNone ? Circuit::kImpossible : 1);
  circuit.least_price(prices);
  std::vector<Test> required;
  for (std::vector<std::size_t> open{prices.size() - 1}; !open.empty();) {
    const std::size_t node = open.back();
    open.pop_back();
    if (prices[node] == 0) continue;
    if (node < tests.size()) {
      required.push_back(tests[node]);
      continue;
    }
    const std::span<const std::uint32_t> inputs = circuit.inputs_of(node - tests.size());
    if (circuit.gates[node - tests.size()].needs_all) {
      open.insert(open.end(), inputs.begin(), inputs.end());
    } else {
      open.push_back(std::ranges::min(inputs, {}, [&](std::uint32_t id) { return prices[id]; }));
    }
  }
  return required;
}

std::size_t Conditions::memory_bytes() const {
  return tests.size() * (sizeof(Test) + sizeof(NodeId)) +
         circuit.gates.size() * sizeof(Circuit::Gate) +
         circuit.inputs.size() * sizeof(std::uint32_t) +
         values_of_name.size() * sizeof(std::vector<NodeId>);
}

}  // namespace maskwright::grammar
