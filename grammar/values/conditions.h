// What rules such as `if`/`then` ask of an object's members, without multiplying them out.
//
// It is a circuit of "all" and "any" gates over tests, each of which is about one member. The rule
// `if: {kind is "a"}, then: {required: ["x"]}` is
//
//     any(all(kind is there and "a", x is there), kind is absent or not "a")
//
// and fifty such rules on different keys are an "all" of fifty, where a union would need 2^50.
//
// Invariant: the inputs of an "all" share no member. (The literature calls such a circuit a DNNF.)
// So they can be met separately, and one pass finds whether the circuit can be met and at what
// least price: a sum at each "all", and a minimum at each "any". The pass is linear in the circuit.
#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

namespace maskwright::grammar {

struct Circuit {
  using Price = std::int64_t;
  static constexpr Price kImpossible = Price{1} << 36U;

  struct Gate {
    bool needs_all;
    std::uint32_t end;  ///< Of its inputs, which follow those of the gate before.
  };

  /// An input is a test's index, or the number of tests plus an earlier gate's index.
  std::vector<std::uint32_t> inputs;
  std::vector<Gate> gates;  ///< The last is the whole circuit.

  /// `prices` starts with one for each test, up to kImpossible, and gains one for each gate.
  Price least_price(std::vector<Price>& prices) const {
    std::uint32_t input = 0;
    for (const Gate& gate : gates) {
      Price price = gate.needs_all ? 0 : kImpossible;
      for (; input < gate.end; ++input) {
        const Price part = prices[inputs[input]];
        price = gate.needs_all ? price + part : std::min(price, part);
      }
      prices.push_back(std::min(price, kImpossible));
    }
    return prices.back();
  }

  std::span<const std::uint32_t> inputs_of(std::size_t gate) const {
    const std::uint32_t first = gate == 0 ? 0 : gates[gate - 1].end;
    return std::span(inputs).subspan(first, gates[gate].end - first);
  }

  bool operator==(const Circuit&) const = default;
};

struct Conditions {
  /// The member has a value of the node `value`, or else is absent and not required.
  struct Test {
    std::uint32_t name;       ///< An index into the rule's names.
    std::uint32_t value;      ///< kNone once pruning has found that there is no such value.
    std::uint32_t any_value;  ///< The member's own node, of which `value` is a part.
    bool required;
  };

  std::vector<Test> tests;
  Circuit circuit;
  /// For each name, the nodes that its value is read as. Empty unless a test is about it. Filled in
  /// by pruning.
  std::vector<std::vector<std::uint32_t>> values_of_name;

  bool is_empty() const { return circuit.gates.empty(); }
  bool is_about(std::uint32_t name) const { return !is_empty() && !values_of_name[name].empty(); }

  /// `price_of(test)` is at most Circuit::kImpossible.
  template <class PriceOf>
  Circuit::Price least_price(PriceOf price_of) const {
    std::vector<Circuit::Price> prices;
    prices.reserve(tests.size() + circuit.gates.size());
    for (const Test& test : tests) prices.push_back(price_of(test));
    return circuit.least_price(prices);
  }

  /// The required tests of one way to meet the circuit, with as few as can be.
  std::vector<Test> fewest_required() const;
  std::size_t memory_bytes() const;
};

}  // namespace maskwright::grammar
