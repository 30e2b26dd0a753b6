// Compiles rules by splitting on one key at a time, as a decision diagram does.
//
// Rules that share no key are compiled separately. Otherwise the key that most rules mention is
// decided first. Its values are split into classes that the rules cannot tell apart. Each class
// leaves a simpler formula without that key, which is compiled in turn. Equal formulas are compiled
// once.
//
// So 50 rules on different keys are 50 small circuits, and 100 rules on one enum are one decision
// with 100 classes. Chains and trees of rules fall apart in the middle, and stay small too.
//
// Splitting by a schema needs its complement, which can be costly or inexact. So a key's values are
// split only by the schemas that some rule needs them to fail. Any other schema, such as the
// `pattern` in a `then`, is "assumed": in one branch the value must satisfy it, and in the other
// nothing is known. The two branches overlap, which does no harm.
//
// The worst case is exponential, since satisfiability is a special case, so size and work are
// capped.
#include "grammar/lowering/rule_circuit.h"

#include <algorithm>
#include <array>
#include <map>
#include <numeric>

#include "grammar/lowering/formulas.h"

namespace maskwright::grammar {
namespace {

using Kind = Formulas::Kind;
using Truths = Formulas::Truths;

/// A matcher may pass over all the inputs at each step inside the object, so they are limited.
constexpr std::size_t kMostInputs = 20'000;
constexpr std::size_t kMostClasses = 2048;
constexpr std::size_t kMostWork = limits::kWork.most / 4;
constexpr std::size_t kDeepestDecision = 200;

std::ptrdiff_t keys_short_of_minimum(const ObjectShape& object) {
  return object.count.min -
         std::ranges::count(object.members, true, &ObjectShape::Member::required);
}

class CircuitCompiler {
 public:
  /// With `splits_by_all`, values are split by every schema, and none is assumed. That needs
  /// complements, but makes few classes where many rules put bounds on one value.
  CircuitCompiler(const ObjectShape& object, bool splits_by_all, Lowering& lowering,
                  WorkMeter& work)
      : object_(object),
        splits_by_all_(splits_by_all),
        lowering_(lowering),
        work_(work),
        last_step_(work.spent() + kMostWork),
        formulas_(lowering.graph(), work) {}

  std::optional<RuleCircuit> run() && {
    std::vector<FormulaId> rules;
    rules.reserve(object_.rules.size());
    for (const auto& [rule, role] : object_.rules) rules.push_back(formulas_.of(*rule, role));
    FormulaId whole = formulas_.joined(Kind::kAll, rules);
    if (object_.regions.empty() && keys_short_of_minimum(object_) > 0)
      whole = with_an_optional_key(whole);
    const Node root = compile(whole, 0);
    if (is_too_large()) return std::nullopt;
    result_.circuit.inputs.push_back(root);
    end_gate(true);
    const auto tests = static_cast<Node>(result_.tests.size());
    for (Node& input : result_.circuit.inputs)
      input = input >= kFirstGate ? input - kFirstGate + tests : input;
    return std::move(result_);
  }

 private:
  /// A test's index, or kFirstGate plus a gate's.
  using Node = std::uint32_t;
  static constexpr Node kFirstGate = 1U << 31U;

  /// Some values of a key, which agree on `truths`.
  struct ValueClass {
    ConjunctionId values;
    Truths truths;
  };

  bool is_too_large() const {
    return has_given_up_ || result_.circuit.inputs.size() > kMostInputs ||
           work_.spent() > last_step_;
  }

  /// The rules, and that at least one optional key is present. Each such key gets its own branch,
  /// because one rule about all of them would link every rule to every other.
  FormulaId with_an_optional_key(FormulaId rules) {
    std::vector<FormulaId> choices;
    for (const ObjectShape::Member& optional : object_.members) {
      if (optional.required || optional.value == kNothing) continue;
      const FormulaId present = formulas_.of({nullptr, Required{{optional.name}}}, Role::kHolds);
      choices.push_back(formulas_.joined(Kind::kAll, std::array{rules, present}));
    }
    return formulas_.joined(Kind::kAny, choices);
  }

  Node compile(FormulaId id, std::size_t depth) {
    has_given_up_ = has_given_up_ || depth > kDeepestDecision;
    if (is_too_large()) return 0;
    if (const auto known = compiled_.find(id); known != compiled_.end()) return known->second;
    const Formulas::Formula& formula = formulas_[id];
    if (formula.is_literal()) return test_of(formula);
    const bool is_all = formula.kind == Kind::kAll;
    const std::vector<FormulaId> parts = is_all ? independent_parts(formula) : formula.parts;
    if (is_all && parts.size() == 1) return compiled_[id] = decide(id, depth + 1);
    std::vector<Node> inputs;
    inputs.reserve(parts.size());
    for (const FormulaId part : parts) inputs.push_back(compile(part, depth + 1));
    return compiled_[id] = gate(is_all, std::move(inputs));
  }

  /// Groups the parts of a conjunction, so that different groups share no key. It uses union-find.
  std::vector<FormulaId> independent_parts(const Formulas::Formula& all) {
    std::vector<std::size_t> leader(all.parts.size());
    std::iota(leader.begin(), leader.end(), 0);
    const auto leader_of = [&](std::size_t part) {
      while (leader[part] != part) part = leader[part] = leader[leader[part]];
      return part;
    };
    std::map<NameId, std::size_t> first_with_key;
    for (std::size_t part = 0; part < all.parts.size(); ++part) {
      for (const NameId key : formulas_[all.parts[part]].keys) {
        work_.spend(10);
        const std::size_t first = leader_of(first_with_key.try_emplace(key, part).first->second);
        leader[leader_of(part)] = first;
      }
    }
    std::map<std::size_t, std::vector<FormulaId>> groups;
    for (std::size_t part = 0; part < all.parts.size(); ++part)
      groups[leader_of(part)].push_back(all.parts[part]);
    std::vector<FormulaId> parts;
    parts.reserve(groups.size());
    for (const auto& [first, group] : groups) parts.push_back(formulas_.joined(Kind::kAll, group));
    return parts;
  }

  /// Chooses the key that the most parts mention. Among equals it takes the middle one, which cuts
  /// a chain of rules in half. A key with many assumed schemas is put off, since deciding the
  /// others first mostly leaves it just one.
  NameId key_to_decide(FormulaId all) {
    std::map<NameId, std::size_t> uses;
    for (const FormulaId part : formulas_[all].parts) {
      for (const NameId key : formulas_[part].keys) ++uses[key];
    }
    std::vector<NameId> keys = formulas_[all].keys;
    work_.spend(20 * keys.size());
    std::ranges::stable_sort(keys, std::greater(), [&](NameId key) { return uses[key]; });
    const auto equals =
        std::ranges::count_if(keys, [&](NameId key) { return uses[key] == uses[keys[0]]; });
    std::rotate(keys.begin(), keys.begin() + equals / 2, keys.begin() + equals);
    constexpr std::size_t kFewAssumptions = 2;
    for (const NameId key : keys) {
      if (tests_of(all, key).assumed.size() <= kFewAssumptions) return key;
    }
    return keys[0];
  }

  /// The literals about a key.
  struct KeyTests {
    std::vector<FormulaId> presence;
    std::map<SchemaId, std::vector<FormulaId>> splitting;
    std::vector<FormulaId> assumed;
  };

  KeyTests tests_of(FormulaId all, NameId key) {
    KeyTests tests;
    std::vector<FormulaId> literals = formulas_.literals_about(all, key);
    std::ranges::stable_partition(literals,
                                  [&](FormulaId id) { return formulas_[id].needs_key(); });
    for (const FormulaId id : literals) {
      const auto [schema, role] = formulas_[id].conjunct;
      if (formulas_[id].kind != Kind::kValue) {
        tests.presence.push_back(id);
      } else if (splits_by_all_ || role == Role::kFails || tests.splitting.contains(schema)) {
        tests.splitting[schema].push_back(id);
      } else {
        tests.assumed.push_back(id);
      }
    }
    return tests;
  }

  Node decide(FormulaId all, std::size_t depth) {
    const NameId key = key_to_decide(all);
    const KeyTests tests = tests_of(all, key);
    std::map<FormulaId, std::vector<Node>> ways;  // By the formula that they leave.
    if (!member(key).required) {
      Truths absent;
      for (const FormulaId id : formulas_.literals_about(all, key))
        absent[id] = !formulas_[id].needs_key();
      ways[formulas_.given(all, key, absent)].push_back(test(key, kNothing, false));
    }
    for (const auto& [values, truths] : classes(key, tests))
      assume(key, values, formulas_.given(all, key, truths), depth, ways);
    ways.erase(Formulas::kFalse);
    std::vector<Node> inputs;
    for (auto& [rest, choices] : ways) {
      const Node choice = gate(false, std::move(choices));
      inputs.push_back(rest == Formulas::kTrue ? choice
                                               : gate(true, {choice, compile(rest, depth)}));
    }
    return gate(false, std::move(inputs));
  }

  std::vector<ValueClass> classes(NameId key, const KeyTests& tests) {
    std::vector<ValueClass> found{{member(key).value}};
    for (const FormulaId id : tests.presence) found[0].truths[id] = formulas_[id].needs_key();
    for (const auto& [schema, literals] : tests.splitting) {
      Conjunct holds{schema, Role::kHolds};
      for (const FormulaId id : literals)
        holds.role = std::min(holds.role, formulas_[id].conjunct.role);
      const auto note = [&, &literals = literals](ValueClass& values, bool is_inside) {
        for (const FormulaId id : literals)
          values.truths[id] = formulas_[id].needs_key() != is_inside;
      };
      for (std::size_t i = found.size(); i-- > 0 && !is_too_large();) {
        work_.spend(20);
        const ConjunctionId values = found[i].values;
        if (lowering_.excludes(values, holds)) {
          note(found[i], false);
          continue;
        }
        if (!lowering_.excludes(values, holds.negated())) {
          work_.spend(10 * found[i].truths.size());
          ValueClass outside{lowering_.with(values, holds.negated()), found[i].truths};
          note(found.emplace_back(std::move(outside)), false);
        }
        found[i].values = lowering_.with(values, holds);
        note(found[i], true);
        has_given_up_ = has_given_up_ || found.size() > kMostClasses;
      }
    }
    return found;
  }

  /// Branches on each literal about `key` that is left in `rest`. Each of those is an assumed
  /// schema: either the value is made to satisfy it, or the literal counts as false.
  void assume(NameId key, ConjunctionId values, FormulaId rest, std::size_t depth,
              std::map<FormulaId, std::vector<Node>>& ways) {
    has_given_up_ = has_given_up_ || depth > kDeepestDecision;
    while (rest != Formulas::kFalse && values != kNothing && !is_too_large()) {
      const std::vector<FormulaId> left = formulas_.literals_about(rest, key);
      if (std::ranges::none_of(formulas_[rest].keys, [&](NameId other) { return other == key; }))
        return ways[rest].push_back(test(key, values, true));
      assume(key, lowering_.with(values, formulas_[left[0]].conjunct),
             formulas_.given(rest, key, {{left[0], true}}), depth + 1, ways);
      rest = formulas_.given(rest, key, {{left[0], false}});
    }
  }

  const ObjectShape::Member& member(NameId key) const {
    return *std::ranges::lower_bound(object_.members, key, {}, &ObjectShape::Member::name);
  }

  Node test_of(const Formulas::Formula& literal) {
    const NameId key = literal.keys[0];
    ConjunctionId values = literal.kind == Kind::kAbsent ? kNothing : member(key).value;
    if (literal.kind == Kind::kValue) values = lowering_.with(values, literal.conjunct);
    return test(key, values, literal.needs_key() || member(key).required);
  }

  Node test(NameId key, ConjunctionId values, bool required) {
    const auto [entry, is_new] = tests_.try_emplace({key, values, required}, tests_.size());
    if (is_new) result_.tests.push_back(entry->first);
    return entry->second;
  }

  Node gate(bool needs_all, std::vector<Node> inputs) {
    if (inputs.size() == 1) return inputs[0];
    result_.circuit.inputs.insert(result_.circuit.inputs.end(), inputs.begin(), inputs.end());
    return end_gate(needs_all);
  }

  Node end_gate(bool needs_all) {
    Circuit& circuit = result_.circuit;
    circuit.gates.push_back({needs_all, static_cast<std::uint32_t>(circuit.inputs.size())});
    return kFirstGate + static_cast<Node>(circuit.gates.size() - 1);
  }

  const ObjectShape& object_;
  bool splits_by_all_;
  Lowering& lowering_;
  WorkMeter& work_;
  std::size_t last_step_;
  Formulas formulas_;
  RuleCircuit result_;
  std::map<RuleCircuit::Test, Node> tests_;
  std::map<FormulaId, Node> compiled_;
  bool has_given_up_ = false;
};

/// Whether the object has bounds on its number of keys that a circuit cannot enforce. A minimum is
/// no obstacle in two cases: if the object takes any other key, or if it takes no other key and
/// needs just one more than its required ones.
bool counts_its_keys(const ObjectShape& object) {
  const bool is_closed = object.regions.empty();
  if (object.count.max != kUnbounded && (!is_closed || object.count.max < object.members.size()))
    return true;
  const bool is_open = std::ranges::any_of(object.regions, [](const ObjectShape::Region& region) {
    return region.keys == TextSet{} && region.value == kAnything;
  });
  return !is_open && keys_short_of_minimum(object) > (is_closed ? 1 : 0);
}

}  // namespace

std::optional<RuleCircuit> rule_circuit(const ObjectShape& object, Lowering& lowering,
                                        WorkMeter& work) {
  if (counts_its_keys(object) || !object.required_regions.empty()) return std::nullopt;
  for (const bool splits_by_all : {false, true}) {
    if (work.spent() + 2 * kMostWork > limits::kWork.most) break;
    if (auto circuit = CircuitCompiler(object, splits_by_all, lowering, work).run()) return circuit;
  }
  return std::nullopt;
}

}  // namespace maskwright::grammar
