// Lowers schemas to shapes (shape.h): unions of alternatives in which nothing is negated.
//
// There is one operation: refine a shape by a schema that must hold, or that must fail. Each kind
// of assertion has a require() for the first case and a violating() for the second. A schema fails
// if any of its assertions does. So under `{"type": "integer", "not": {"minimum": 1, "maximum":
// 9}}`, the shape is first the integers, and then two alternatives: those below 1 and those above
// 9.
//
// Invariant: only single assertions are complemented, and never a shape. So dropping alternatives
// from a shape can only narrow the result, and never lets an invalid value in.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <utility>
#include <vector>

#include "grammar/lowering/conjunctions.h"
#include "grammar/lowering/shape.h"
#include "grammar/schema/resources.h"
#include "grammar/schema/schema.h"

namespace maskwright::grammar {

/// Gives a variable another value until the end of the scope.
template <class T>
class Restorer {
 public:
  Restorer(T& variable, T value) : variable_(variable), before_(std::exchange(variable, value)) {}
  Restorer(const Restorer&) = delete;
  Restorer& operator=(const Restorer&) = delete;
  Restorer(Restorer&&) = delete;
  Restorer& operator=(Restorer&&) = delete;
  ~Restorer() { variable_ = before_; }

 private:
  T& variable_;
  T before_;
};

inline constexpr std::string_view kTooLongJustToFail =
    "values are not made this long just to fail the maximum";

class Lowering {
 public:
  /// `notes_declarations` tracks which keys are declared, for the options about keys. Without it,
  /// fewer alternatives differ, so more of them merge.
  Lowering(SchemaGraph& graph, const Resources& resources, bool notes_declarations, WorkMeter& work)
      : graph_(graph),
        resources_(resources),
        notes_declarations_(notes_declarations),
        work_(work),
        conjunctions_(graph, work) {}

  ConjunctionId root() { return with(kAnything, {graph_.root, Role::kDeclares}); }
  ConjunctionId with(ConjunctionId id, Conjunct conjunct) {
    return conjunctions_.with(id, conjunct);
  }

  /// Its objects' needs (ObjectShape::Need) have been settled. An alternative may still have no
  /// value, if one of its children has none.
  const Shape& shape(ConjunctionId id);
  /// False proves nothing.
  bool is_surely_empty(ConjunctionId id);
  /// A schema to blame for a problem with these values.
  const Json& source(ConjunctionId id) const;
  /// The schemas whose keys these values have.
  std::vector<SchemaId> declaring_schemas(ConjunctionId id) const;
  std::string_view name(NameId id) const { return graph_.names[id]; }

  const SchemaGraph& graph() const { return graph_; }
  /// Whether no value is both in `values` and in `conjunct`. False proves nothing.
  bool excludes(ConjunctionId values, Conjunct conjunct);

  /// For ExtraKeys::kForbid. Adds a rule for each key that only the object's rules declare, which
  /// allows it only where they do.
  void declare_keys_of_rules(ObjectShape& object);
  /// The object with its rules applied, as alternatives that have none.
  Shape multiplied(ObjectShape object);

 private:
  // lowering.cpp: schemas and their combinations.
  Shape lower(ConjunctionId id);
  Shape lower(std::span<const Conjunct> conjuncts, TypeSet of_types, bool defers_rules);
  Shape refined(Shape shape, Conjunct conjunct);
  void require(Shape& shape, SchemaId id, Role role);
  void require(Shape& shape, const Assertion& assertion, Role role);
  Shape without(Shape shape, SchemaId id);
  Shape violating(const Shape& shape, const Assertion& assertion);
  Shape copy(const Shape& shape);
  Shape united(std::span<Shape> shapes);

  void require(Shape& shape, const Types& allowed, Role role);
  void require(Shape& shape, const Values& values, Role role);
  void require(Shape& shape, const Refusal& refusal, Role role);
  void require(Shape& shape, const AllOf& all, Role role);
  void require(Shape& shape, const AnyOf& any, Role role);
  void require(Shape& shape, const OneOf& one, Role role);
  void require(Shape& shape, const Not& negation, Role role);
  void require(Shape& shape, const Conditional& conditional, Role role);
  Shape violating(Shape shape, const Types& allowed);
  Shape violating(Shape shape, const Values& values);
  Shape violating(Shape shape, const Refusal& refusal);
  Shape violating(Shape shape, const AllOf& all);
  Shape violating(Shape shape, const AnyOf& any);
  Shape violating(Shape shape, const OneOf& one);
  Shape violating(Shape shape, const Not& negation);
  Shape violating(Shape shape, const Conditional& conditional);

  // scalars.cpp
  void require(Shape& shape, const Numbers& numbers, Role role);
  void require(Shape& shape, const Strings& strings, Role role);
  Shape violating(Shape shape, const Numbers& numbers);
  Shape violating(Shape shape, const Strings& strings);
  Shape scalars_among(const Shape& shape, const Values& values);
  void remove_scalars(Shape& shape, const Values& values);
  std::optional<TextSet> common(const TextSet& a, const TextSet& b);
  const std::vector<TextSet>& outside(const TextSet& a, const TextSet& b);
  std::vector<TextSet> outside(const std::vector<TextSet>& sets, const TextSet& b);
  std::vector<TextSet> disjoint_strings(const Shape& shape);

  // arrays.cpp
  void require(Shape& shape, const Items& items, Role role);
  void require(Shape& shape, const ItemCount& count, Role role);
  static void require(Shape& shape, const UniqueItems& unique, Role role);
  void require(Shape& shape, const Contains& contains, Role role);
  Shape violating(Shape shape, const Items& items);
  Shape violating(const Shape& shape, const ItemCount& count);
  Shape violating(const Shape& shape, const UniqueItems& unique);
  Shape violating(const Shape& shape, const Contains& contains);
  void require_from(ArrayShape& array, std::size_t from, Conjunct conjunct);
  void add_tally(ArrayShape& array, ArrayShape::Tally tally);
  bool is_surely_empty(const ArrayShape& array);

  // objects.cpp
  void require(Shape& shape, const Properties& properties, Role role);
  void require(Shape& shape, const Required& required, Role role);
  void require(Shape& shape, const PropertyCount& count, Role role);
  void require(Shape& shape, const PropertyNames& names, Role role);
  Shape violating(Shape shape, const Properties& properties);
  Shape violating(const Shape& shape, const Required& required);
  Shape violating(const Shape& shape, const PropertyCount& count);
  Shape violating(const Shape& shape, const PropertyNames& names);
  ObjectShape::Member& member(ObjectShape& object, NameId name);
  bool declares(Role role) const { return notes_declarations_ && role == Role::kDeclares; }
  void declare_keys_of(SchemaId condition, Shape& shape, std::size_t depth = 0);
  bool name_each(ObjectShape& object, const TextSet& keys);
  void split_regions(ObjectShape& object, std::span<const Properties::Patterned> patterns,
                     Conjunct additional);
  Shape needing(const Shape& shape, const ObjectShape::Need& need);
  void settle_needs(Shape& shape);
  void settle_last_need(ObjectShape object, Shape& settled);
  bool may_meet(const ObjectShape::Member& known, const ObjectShape::Need& need);
  bool is_surely_empty(const ObjectShape& object);

  // unevaluated.cpp
  void require(Shape& shape, const Unevaluated& unevaluated, Role role);
  Shape violating(Shape shape, const Unevaluated& unevaluated);
  void note_evaluation(Shape& shape, const Assertion& assertion);
  std::vector<Shape> evaluated_parts(Shape& shape, const Unevaluated& unevaluated, Role role);
  std::optional<Assertion> take_unevaluated(Shape& part, const Unevaluated& unevaluated,
                                            bool keep_notes);
  Items unevaluated_items(std::span<const Assertion* const> notes, SchemaId schema);

  // rules.cpp
  /// For each key, the schemas of which one must hold for it to count.
  using Guards = std::map<NameId, std::vector<SchemaId>>;
  const std::optional<std::vector<NameId>>& keys_of_rule(const Assertion& assertion,
                                                         std::size_t depth = 0);
  bool is_rule(const Assertion& assertion);
  bool defer(Shape& shape, const Assertion& assertion, Role role);
  void add_guards(const Assertion& assertion, SchemaId guard, Role role, Guards& guards);
  SchemaId guarded(NameId key, std::vector<SchemaId> guards, SchemaId otherwise);
  Assertion with_keys_of_rules(Properties rest, std::span<const Assertion* const> notes);
  template <class Body>
  SchemaId add_applied(Body body) {
    work_.spend(40);
    return graph_.add({source_, {}, {{source_, std::move(body)}}});
  }

  // tags.cpp
  struct Tag {
    std::optional<NameId> key;        ///< Without one, the hashes are of the value itself.
    std::vector<std::size_t> hashes;  ///< Empty if there is no tag.
  };
  Tag tag_of(const Shape& shape);
  bool are_apart(const Tag& a, const Tag& b);

  // simplify.cpp
  void drop_empty(Shape& shape);
  /// Drops every alternative, and records the loss unless there was surely none.
  void give_up(Shape& shape, std::string_view reason);
  void simplify(Shape& shape, std::size_t allowance = 0);
  bool covers(const ObjectShape& wide, const ObjectShape& narrow) const;

  struct Lowered {
    enum class Stage : std::uint8_t { kWaiting, kInProgress, kDone };
    Stage stage = Stage::kWaiting;
    std::optional<bool> is_surely_empty;
    Shape shape;
  };

  /// How much rules have multiplied the alternatives of the value being lowered.
  struct RuleState {
    bool can_defer = false;
    bool defers = false;
    std::size_t multiplications = 0;  ///< How many rules have added alternatives.
    bool has_given_up = false;        ///< They added too many, so the value is lowered again.
  };

  SchemaGraph& graph_;
  const Resources& resources_;
  bool notes_declarations_;
  WorkMeter& work_;
  Conjunctions conjunctions_;
  std::deque<Lowered> lowered_;
  std::map<std::pair<TextSet, TextSet>, std::optional<TextSet>> intersections_;
  std::map<std::pair<TextSet, TextSet>, std::vector<TextSet>> differences_;
  std::map<const Values*, TextSet> listed_strings_;
  std::map<std::vector<SchemaId>, SchemaId> unions_;
  std::map<TextSet, std::optional<std::vector<NameId>>> few_names_;
  std::deque<std::string> listed_names_;
  std::unordered_map<const Assertion*, std::optional<std::vector<NameId>>> keys_of_rules_;

  const Json* source_ = nullptr;     // The keyword being applied.
  std::vector<SchemaId> applying_;   // The schemas being applied, outermost first.
  std::size_t first_for_value_ = 0;  // Where those for the innermost value begin.
  RuleState rules_;
};

}  // namespace maskwright::grammar
