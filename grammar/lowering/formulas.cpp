#include "grammar/lowering/formulas.h"

#include <algorithm>
#include <array>
#include <set>

namespace maskwright::grammar {

Formulas::Formulas(const SchemaGraph& graph, WorkMeter& work) : graph_(graph), work_(work) {
  for (const Kind kind : {Kind::kAll, Kind::kAny}) {  // With no parts, they are kTrue and kFalse.
    ids_.intern(std::array{static_cast<std::uint32_t>(kind)});
    formulas_.push_back({kind});
  }
}

FormulaId Formulas::literal(Kind kind, NameId key, Conjunct conjunct) {
  const FormulaId id =
      ids_.intern(std::array{static_cast<std::uint32_t>(kind), key, conjunct.schema,
                             static_cast<std::uint32_t>(conjunct.role)});
  if (id == formulas_.size()) formulas_.push_back({kind, {key}, {}, conjunct});
  work_.spend(10);
  return id;
}

FormulaId Formulas::joined(Kind kind, std::span<const FormulaId> parts) {
  const FormulaId decisive = kind == Kind::kAll ? kFalse : kTrue;
  std::vector<FormulaId> flat;
  for (const FormulaId part : parts) {
    if (part == decisive) return decisive;
    const Formula& formula = formulas_[part];
    if (formula.kind != kind) flat.push_back(part);
    if (formula.kind == kind) flat.insert(flat.end(), formula.parts.begin(), formula.parts.end());
  }
  work_.spend(20 + 4 * flat.size());
  sort_unique(flat);
  if (flat.size() == 1) return flat[0];
  flat.push_back(static_cast<std::uint32_t>(kind));
  const FormulaId id = ids_.intern(flat);
  if (id < formulas_.size()) return id;
  flat.pop_back();
  std::vector<NameId> keys;
  for (const FormulaId part : flat)
    keys.insert(keys.end(), formulas_[part].keys.begin(), formulas_[part].keys.end());
  work_.spend(4 * keys.size());
  sort_unique(keys);
  formulas_.push_back({kind, std::move(keys), std::move(flat)});
  return id;
}

FormulaId Formulas::of(SchemaId id, Role role) {
  if (const auto known = of_schemas_.find({id, role}); known != of_schemas_.end())
    return known->second;
  std::vector<FormulaId> parts;
  for (const auto* list : {&graph_.schemas[id].direct, &graph_.schemas[id].applied}) {
    for (const Assertion& assertion : *list) parts.push_back(of(assertion, role));
  }
  return of_schemas_[{id, role}] = joined(role == Role::kFails ? Kind::kAny : Kind::kAll, parts);
}

FormulaId Formulas::of(const Assertion& rule, Role role) {
  const bool fails = role == Role::kFails;
  const Kind every = fails ? Kind::kAny : Kind::kAll;
  const auto constant = [&](bool holds) { return holds != fails ? kTrue : kFalse; };
  std::vector<FormulaId> parts;
  return std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (std::is_same_v<Body, Types>) {
          return constant((body.types & types::kObject) != 0);
        } else if constexpr (std::is_same_v<Body, Values>) {
          return constant(false);
        } else if constexpr (std::is_same_v<Body, Required>) {
          for (const NameId key : body.names)
            parts.push_back(literal(fails ? Kind::kAbsent : Kind::kPresent, key));
          return joined(every, parts);
        } else if constexpr (std::is_same_v<Body, Properties>) {
          for (const auto& [key, schema] : body.named) {
            if (schema != kTrueSchema) parts.push_back(literal(Kind::kValue, key, {schema, role}));
          }
          return joined(every, parts);
        } else if constexpr (std::is_same_v<Body, AllOf> || std::is_same_v<Body, AnyOf>) {
          for (const SchemaId id : body.schemas) parts.push_back(of(id, role));
          return joined(std::is_same_v<Body, AllOf> != fails ? Kind::kAll : Kind::kAny, parts);
        } else if constexpr (std::is_same_v<Body, OneOf>) {
          return of(body, role);
        } else if constexpr (std::is_same_v<Body, Not>) {
          return of(body.schema, fails ? Role::kHolds : Role::kFails);
        } else if constexpr (std::is_same_v<Body, Conditional>) {
          return any({all({of(body.condition, Role::kHolds), of(body.then, role)}),
                      all({of(body.condition, Role::kFails), of(body.otherwise, role)})});
        } else {
          return constant(true);  // It is about another type.
        }
      },
      rule.body);
}

FormulaId Formulas::of(const OneOf& one, Role role) {
  const bool fails = role == Role::kFails;
  // Whether none, and whether some, of the branches so far hold.
  FormulaId none = kTrue;
  FormulaId some = kFalse;
  FormulaId wanted = kFalse;  // Exactly one holds or, to fail, at least two do.
  for (const SchemaId id : one.schemas) {
    const FormulaId holds = of(id, fails ? Role::kHolds : role);
    const FormulaId other = of(id, Role::kFails);
    wanted =
        fails ? any({wanted, all({some, holds})}) : any({all({wanted, other}), all({none, holds})});
    none = all({none, other});
    some = any({some, holds});
  }
  return fails ? any({none, wanted}) : wanted;
}

bool Formulas::is_about(FormulaId id, NameId key) const {
  work_.spend(2);
  return std::ranges::binary_search(formulas_[id].keys, key);
}

FormulaId Formulas::given(FormulaId id, NameId key, const Truths& truths) {
  std::map<FormulaId, FormulaId> done;
  return given(id, key, truths, done);
}

FormulaId Formulas::given(FormulaId id, NameId key, const Truths& truths,
                          std::map<FormulaId, FormulaId>& done) {
  if (!is_about(id, key)) return id;
  const Formula& formula = formulas_[id];
  if (formula.is_literal()) {
    const auto truth = truths.find(id);
    if (truth == truths.end()) return id;
    return truth->second ? kTrue : kFalse;
  }
  if (const auto known = done.find(id); known != done.end()) return known->second;
  std::vector<FormulaId> parts;
  parts.reserve(formula.parts.size());
  for (const FormulaId part : formula.parts) parts.push_back(given(part, key, truths, done));
  return done[id] = joined(formula.kind, parts);
}

std::vector<FormulaId> Formulas::literals_about(FormulaId id, NameId key) {
  std::set<FormulaId> seen{id};
  for (std::vector<FormulaId> open{id}; !open.empty();) {
    const Formula& formula = formulas_[open.back()];
    open.pop_back();
    for (const FormulaId part : formula.parts) {
      if (is_about(part, key) && seen.insert(part).second) open.push_back(part);
    }
  }
  work_.spend(20 * seen.size());
  std::erase_if(seen, [&](FormulaId part) { return !formulas_[part].is_literal(); });
  return {seen.begin(), seen.end()};
}

}  // namespace maskwright::grammar
