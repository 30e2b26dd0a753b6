// A shape is a set of JSON values, as a union of alternatives in which nothing is negated.
//
// It describes one level only. The shape of `{"type": ["null", "array"], "items": A}` is null, or
// an array whose items have the conjunction (A). That conjunction has a shape of its own.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "grammar/lowering/conjunctions.h"
#include "grammar/schema/schema.h"

namespace maskwright::grammar {

/// The assertions that have evaluated an alternative's items or properties. They are kept only
/// inside a schema that has `unevaluatedItems` or `unevaluatedProperties`. A null entry marks where
/// such a schema began.
using Evaluations = std::vector<const Assertion*>;

struct ArrayShape {
  /// Of the items from index `from` on, the number that satisfy `match` is within `count`.
  struct Tally {
    std::uint32_t from;
    Conjunct match;
    CountRange count;

    auto operator<=>(const Tally&) const = default;
  };

  std::vector<ConjunctionId> prefix;
  ConjunctionId rest = kAnything;
  CountRange count;
  std::vector<Tally> tallies;
  bool is_unique = false;
  Evaluations evaluations;

  ConjunctionId item(std::size_t index) const {
    return index < prefix.size() ? prefix[index] : rest;
  }
  bool operator==(const ArrayShape&) const = default;
};

struct ObjectShape {
  static constexpr std::uint32_t kUndeclared = kUnbounded;

  /// How much the schemas say about which keys belong, from the least to the most. A key is
  /// declared by `properties`, `patternProperties` or `required`. This changes no value's validity.
  /// Like the flags below, it is kept only for the options about keys.
  enum class Declaration : std::uint8_t {
    kNoKeys,
    kProperties,  ///< Some keys are declared, and nothing is said of the others.
    kAllKeys,     ///< A keyword such as `additionalProperties` speaks of the others.
  };

  struct Member {
    NameId name;
    ConjunctionId value;               ///< kNothing forbids the key.
    std::uint32_t rank = kUndeclared;  ///< Its place in the order of keys.
    bool required = false;
    bool is_declared = false;  ///< See Declaration.
    bool is_demanded = false;  ///< It is in a `required`, and not just needed to fail a schema.

    bool operator==(const Member&) const = default;
  };
  struct Region {
    TextSet keys;
    ConjunctionId value;
    bool is_declared = false;

    bool operator==(const Region&) const = default;
  };
  /// A requirement that the object has some key in `keys`, other than the names in `except`, whose
  /// value is in `value`. It comes from failing a keyword such as `additionalProperties`.
  struct Need {
    TextSet keys;
    std::vector<NameId> except;  ///< Sorted. Each is also a member.
    ConjunctionId value;

    bool operator==(const Need&) const = default;
  };

  /// An assertion that holds, but has not been applied. Each key that it names is a member.
  struct Rule {
    const Assertion* assertion;
    Role role;

    bool operator==(const Rule&) const = default;
  };

  std::vector<Member> members;  ///< Sorted by name.
  /// Disjoint, and for keys that are not members. A key in no region is forbidden.
  std::vector<Region> regions{{TextSet{}, kAnything}};
  std::vector<Need> needs;
  std::vector<Rule> rules;  ///< See rules.cpp.
  /// The needs that no member meets. Each lies within a region, and requires a key of its own.
  std::vector<Region> required_regions;
  CountRange count;
  std::uint32_t declared = 0;  ///< The number of ranks given out.
  Declaration declaration = Declaration::kNoKeys;
  Evaluations evaluations;

  bool operator==(const ObjectShape&) const = default;
};

/// Where and why values were dropped.
struct Loss {
  const Json* source;
  std::string_view reason;

  auto operator<=>(const Loss&) const = default;
};

struct Shape {
  TypeSet keywords = 0;
  std::vector<NumberValue> number_values;  ///< Sorted.
  std::vector<NumberSet> number_sets;
  std::vector<std::string_view> string_values;  ///< Sorted.
  std::vector<TextSet> string_sets;
  std::vector<ArrayShape> arrays;
  std::vector<ObjectShape> objects;
  /// If there are any, the shape is only a part of the true set. The true set may then have values
  /// even if the shape has none.
  std::vector<Loss> losses;

  static Shape everything(TypeSet of_types);

  TypeSet types() const;
  bool is_empty() const { return types() == 0; }
  bool is_surely_empty() const { return is_empty() && losses.empty(); }
  /// A measure of the work that a copy takes.
  std::size_t weight() const;

  /// Removes the values of these types, and returns them. Losses stay.
  Shape take(TypeSet of_types);
  /// Moves the values out, as shapes of one type and one alternative each. Losses stay.
  std::vector<Shape> take_parts();
  void unite(Shape other);
  void lose(Loss loss);
};

}  // namespace maskwright::grammar
