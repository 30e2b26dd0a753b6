// An object's rules (see rules.cpp) as Boolean formulas. A literal is a fact about one key, and
// negation is pushed into the literals. `if: {required: ["a"]}, then: {required: ["b"]}` is
//
//   any(all(a is present, b is present), a is absent)
//
// rule_circuit.cpp compiles these formulas. Equal formulas share an id, so each is handled once.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <span>
#include <utility>
#include <vector>

#include "grammar/base/interner.h"
#include "grammar/lowering/conjunctions.h"

namespace maskwright::grammar {

using FormulaId = std::uint32_t;

/// Equal formulas have equal ids.
class Formulas {
 public:
  static constexpr FormulaId kTrue = 0;
  static constexpr FormulaId kFalse = 1;

  enum class Kind : std::uint8_t {
    kAll,
    kAny,
    kPresent,
    kAbsent,
    /// The key's value satisfies `conjunct`. An absent key counts too, unless the conjunct's role
    /// is kFails.
    kValue,
  };
  struct Formula {
    Kind kind;
    std::vector<NameId> keys;  ///< Sorted. One, unless it is kAll or kAny.
    std::vector<FormulaId> parts;
    Conjunct conjunct{};

    bool is_literal() const { return kind != Kind::kAll && kind != Kind::kAny; }
    bool needs_key() const {
      return kind == Kind::kPresent || (kind == Kind::kValue && conjunct.role == Role::kFails);
    }
  };
  /// The known truth values of some literals, which are all about one key.
  using Truths = std::map<FormulaId, bool>;

  Formulas(const SchemaGraph& graph, WorkMeter& work);

  const Formula& operator[](FormulaId id) const { return formulas_[id]; }

  /// That an object meets a rule or, with Role::kFails, that it does not.
  FormulaId of(const Assertion& rule, Role role);
  FormulaId joined(Kind kind, std::span<const FormulaId> parts);
  FormulaId given(FormulaId id, NameId key, const Truths& truths);
  /// Sorted.
  std::vector<FormulaId> literals_about(FormulaId id, NameId key);

 private:
  FormulaId of(SchemaId id, Role role);
  FormulaId of(const OneOf& one, Role role);
  FormulaId all(std::initializer_list<FormulaId> parts) { return joined(Kind::kAll, parts); }
  FormulaId any(std::initializer_list<FormulaId> parts) { return joined(Kind::kAny, parts); }
  FormulaId literal(Kind kind, NameId key, Conjunct conjunct = {});
  FormulaId given(FormulaId id, NameId key, const Truths& truths,
                  std::map<FormulaId, FormulaId>& done);
  bool is_about(FormulaId id, NameId key) const;

  const SchemaGraph& graph_;
  WorkMeter& work_;
  ListInterner<std::uint32_t> ids_;
  std::deque<Formula> formulas_;
  std::map<Conjunct, FormulaId> of_schemas_;
};

}  // namespace maskwright::grammar
