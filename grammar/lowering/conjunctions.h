// A conjunction is the list of schemas that apply together to one value, each of which must hold or
// must fail. Under `allOf: [{items: A}, {items: B}]`, each item has the conjunction (A, B).
//
// A child value is only ever named by its conjunction, and never expanded in place. Equal lists
// have one id and there are finitely many, so lowering ends even on a recursive schema.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "grammar/base/interner.h"
#include "grammar/schema/schema.h"

namespace maskwright::grammar {

/// How a schema applies. To "evaluate" an item or a property is the specification's word:
/// `unevaluatedItems` and `unevaluatedProperties` then leave it alone.
enum class Role : std::uint8_t {
  kDeclares,   ///< It holds, evaluates items and properties, and orders keys.
  kEvaluates,  ///< It holds and evaluates, as an `if` does.
  kHolds,      ///< It only holds, as under two `not`s.
  kFails,
};

struct Conjunct {
  SchemaId schema;
  Role role;

  Conjunct negated() const { return {schema, role == Role::kFails ? Role::kHolds : Role::kFails}; }
  auto operator<=>(const Conjunct&) const = default;
};

using ConjunctionId = std::uint32_t;
inline constexpr ConjunctionId kAnything = 0;
inline constexpr ConjunctionId kNothing = 1;

class Conjunctions {
 public:
  explicit Conjunctions(const SchemaGraph& graph, WorkMeter& work);

  /// The conjunction `id`, with `conjunct` added at its end.
  ConjunctionId with(ConjunctionId id, Conjunct conjunct);
  ConjunctionId both(ConjunctionId a, ConjunctionId b);
  std::vector<Conjunct> conjuncts(ConjunctionId id) const;
  /// Whether `narrow` has every conjunct of `wide`, or is kNothing.
  bool implies(ConjunctionId narrow, ConjunctionId wide) const;

 private:
  /// An equivalent schema that more conjuncts share: the target of a bare reference, or the first
  /// schema seen that had nothing but the same `type`.
  SchemaId representative(SchemaId id);

  const SchemaGraph& graph_;
  WorkMeter& work_;
  ListInterner<std::uint32_t> lists_;
  std::vector<std::uint32_t> scratch_;
  std::array<SchemaId, 2 * (std::size_t{types::kAll} + 1)> only_type_{};
};

}  // namespace maskwright::grammar
