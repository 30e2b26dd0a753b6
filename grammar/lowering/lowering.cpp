// Lowers whole schemas, and the keywords that combine them: `allOf`, `anyOf`, `oneOf`, `not` and
// `if`.
//
// Each subschema refines the shape so far. It is not lowered alone and then intersected, so
// alternatives that the context rules out are never built. Beside `"type": "string"`, for example,
// an `anyOf` drops its branches for objects without looking inside them.
//
// The cost is the number of alternatives times their size, which simplify() keeps in check.
#include "grammar/lowering/lowering.h"

#include <algorithm>

namespace maskwright::grammar {
namespace {

/// Rules are applied by multiplying alternatives, until more than kFewRules of them have done so
/// and there are more than kFewObjects alternatives. They then go into a circuit (rules.cpp).
constexpr std::size_t kFewRules = 3;
constexpr std::size_t kFewObjects = 32;

bool notes_evaluations(const Shape& shape) {
  const auto notes = [](const auto& container) { return !container.evaluations.empty(); };
  return std::ranges::any_of(shape.arrays, notes) || std::ranges::any_of(shape.objects, notes);
}

bool is_properties(const Assertion& assertion) {
  return std::holds_alternative<Properties>(assertion.body);
}

}  // namespace

const Shape& Lowering::shape(ConjunctionId id) {
  if (id >= lowered_.size()) lowered_.resize(id + 1);
  Lowered& lowered = lowered_[id];
  if (lowered.stage == Lowered::Stage::kWaiting) {
    lowered.stage = Lowered::Stage::kInProgress;
    lowered.shape = lower(id);
    lowered.stage = Lowered::Stage::kDone;
  }
  return lowered.shape;
}

const Json& Lowering::source(ConjunctionId id) const {
  const std::vector<Conjunct> conjuncts = conjunctions_.conjuncts(id);
  return *graph_.schemas[conjuncts.empty() ? kTrueSchema : conjuncts[0].schema].source;
}

std::vector<SchemaId> Lowering::declaring_schemas(ConjunctionId id) const {
  std::vector<SchemaId> schemas;
  for (const Conjunct conjunct : conjunctions_.conjuncts(id)) {
    if (conjunct.role == Role::kDeclares) schemas.push_back(conjunct.schema);
  }
  return schemas;
}

Shape Lowering::lower(ConjunctionId id) {
  std::vector<Conjunct> conjuncts = conjunctions_.conjuncts(id);
  // Schemas that must fail go last, since the others leave less to subtract from.
  if (conjuncts.size() > 1) {
    std::ranges::stable_partition(conjuncts,
                                  [](Conjunct conjunct) { return conjunct.role != Role::kFails; });
  }
  const Schema& first = graph_.schemas[conjuncts.empty() ? kTrueSchema : conjuncts[0].schema];
  const bool starts_typed = !first.direct.empty() && conjuncts[0].role != Role::kFails;
  const Types* typed = starts_typed ? std::get_if<Types>(&first.direct[0].body) : nullptr;

  const Restorer value(first_for_value_, applying_.size());
  const Restorer source(source_, first.source);
  try {
    return lower(conjuncts, typed != nullptr ? typed->types : types::kAll, false);
  } catch (const ConstraintError& error) {
    if (!error.pointer().empty()) throw;
    resources_.fail(error.code(), *first.source, error.reason());
  }
}

Shape Lowering::lower(std::span<const Conjunct> conjuncts, TypeSet of_types, bool defers_rules) {
  const Restorer rules(rules_, {.can_defer = !defers_rules, .defers = defers_rules});
  Shape result = Shape::everything(of_types);
  for (const Conjunct conjunct : conjuncts) result = refined(std::move(result), conjunct);
  if (rules_.has_given_up) return lower(conjuncts, of_types, true);
  settle_needs(result);
  return result;
}

bool Lowering::excludes(ConjunctionId values, Conjunct conjunct) {
  const Shape& known = shape(values);
  // A finished shape's objects cannot be refined further, because their needs are settled. So the
  // two are lowered together, from the start.
  if (!known.objects.empty()) return is_surely_empty(with(values, conjunct));
  Shape both = refined(copy(known), conjunct);
  drop_empty(both);
  return both.is_surely_empty();
}

Shape Lowering::copy(const Shape& shape) {
  work_.spend(shape.weight());
  return shape;
}

/// In pairs, so that each listed value is merged a logarithmic number of times.
Shape Lowering::united(std::span<Shape> shapes) {
  if (shapes.size() < 2) return shapes.empty() ? Shape() : std::move(shapes[0]);
  Shape first = united(shapes.first(shapes.size() / 2));
  Shape second = united(shapes.subspan(shapes.size() / 2));
  work_.spend(2 * first.number_sets.size() * second.number_sets.size() +
              first.string_sets.size() * second.string_sets.size());
  first.unite(std::move(second));
  return first;
}

Shape Lowering::refined(Shape shape, Conjunct conjunct) {
  if (shape.is_empty()) return shape;
  if (conjunct.role == Role::kFails) return without(std::move(shape), conjunct.schema);
  require(shape, conjunct.schema, conjunct.role);
  return shape;
}

void Lowering::require(Shape& shape, SchemaId id, Role role) {
  const Schema& schema = graph_.schemas[id];
  const auto for_this_value = std::span(applying_).subspan(first_for_value_);
  if (std::ranges::find(for_this_value, id) != for_this_value.end()) {
    resources_.fail(ErrorCode::kInvalid, *schema.source,
                    "the schema refers to itself for the same value, without end");
  }
  limits::kSchemaDepth.check(for_this_value.size());
  work_.spend(for_this_value.size() / 2);
  applying_.push_back(id);
  const bool declares_later = std::ranges::any_of(schema.applied, is_properties);
  for (const Assertion& assertion : schema.direct) {
    require(shape, assertion, declares_later && is_properties(assertion) ? Role::kHolds : role);
  }
  for (const Assertion& assertion : schema.applied) require(shape, assertion, role);
  applying_.pop_back();
}

void Lowering::require(Shape& shape, const Assertion& assertion, Role role) {
  if (rules_.has_given_up) shape.take(types::kAll);
  if (shape.is_empty()) return;
  work_.spend(10);
  const Restorer source(source_, assertion.source);
  if (rules_.defers && defer(shape, assertion, role)) return;
  const std::size_t objects = shape.objects.size();
  std::visit([&](const auto& body) { require(shape, body, role); }, assertion.body);
  if (role != Role::kHolds) note_evaluation(shape, assertion);
  if (rules_.can_defer && shape.objects.size() > objects && is_rule(assertion) &&
      ++rules_.multiplications > kFewRules && shape.objects.size() > kFewObjects)
    rules_.has_given_up = true;
}

/// Subtracts the schema from the shape. An alternative that does not overlap the schema is kept
/// whole. Most do not, because they differ from it in type, in a discriminator, or in a key that
/// one requires and the other forbids.
Shape Lowering::without(Shape shape, SchemaId id) {
  const Schema& schema = graph_.schemas[id];
  bool has_split = false;
  for (Shape& part : shape.take_parts()) {
    Shape overlap = refined(copy(part), {id, Role::kHolds});
    drop_empty(overlap);
    if (overlap.is_surely_empty()) {
      shape.unite(std::move(part));
      continue;
    }
    has_split = true;
    applying_.push_back(id);
    limits::kSchemaDepth.check(applying_.size() - first_for_value_);
    for (const Assertion& assertion : schema.direct) shape.unite(violating(part, assertion));
    for (const Assertion& assertion : schema.applied) {
      if (!is_properties(assertion)) shape.unite(violating(part, assertion));
    }
    applying_.pop_back();
    if (shape.objects.size() > 2 * limits::kAlternatives) simplify(shape);
  }
  if (has_split) simplify(shape);
  return shape;
}

Shape Lowering::violating(const Shape& shape, const Assertion& assertion) {
  const Restorer source(source_, assertion.source);
  return std::visit([&](const auto& body) { return violating(copy(shape), body); }, assertion.body);
}

void Lowering::require(Shape& shape, const Types& allowed, Role role) {
  shape.take(types::kAll ^ allowed.types);
  if (allowed.integers_only) require(shape, Numbers{{.is_integer = true}}, role);
}

Shape Lowering::violating(Shape shape, const Types& allowed) {
  Shape typed = shape.take(allowed.types);
  if (allowed.integers_only)
    shape.unite(violating(std::move(typed), Numbers{{.is_integer = true}}));
  return shape;
}

void Lowering::require(Shape& shape, const Values& values, Role /*role*/) {
  Shape all = shape.take(types::kAll);
  shape.unite(scalars_among(all, values));
  if (values.containers.empty()) return;
  const Shape containers = all.take(types::kArray | types::kObject);
  for (const SchemaId value : values.containers)
    shape.unite(refined(copy(containers), {value, Role::kHolds}));
  simplify(shape, values.containers.size());
}

Shape Lowering::violating(Shape shape, const Values& values) {
  remove_scalars(shape, values);
  for (const SchemaId value : values.containers) shape = without(std::move(shape), value);
  return shape;
}

void Lowering::require(Shape& shape, const Refusal& refusal, Role /*role*/) {
  if ((shape.types() & refusal.types) != 0) resources_.fail(refusal.code, *source_, refusal.reason);
}

Shape Lowering::violating(Shape shape, const Refusal& refusal) {
  require(shape, refusal, Role::kHolds);
  return {};
}

void Lowering::require(Shape& shape, const AllOf& all, Role role) {
  for (const SchemaId id : all.schemas) require(shape, id, role);
}

Shape Lowering::violating(Shape shape, const AllOf& all) {
  const Shape whole = shape.take(types::kAll);
  for (const SchemaId id : all.schemas) shape.unite(without(copy(whole), id));
  return shape;
}

void Lowering::require(Shape& shape, const AnyOf& any, Role role) {
  // Every branch that holds evaluates its items and properties. So where `unevaluated*` needs to
  // know that, each combination of branches is an alternative of its own.
  const bool needs_combinations = role != Role::kHolds && notes_evaluations(shape);
  Shape unmatched = shape.take(types::kAll);
  std::vector<Shape> branches;
  for (const SchemaId id : any.schemas) {
    if (needs_combinations) {
      require(shape, Conditional{id, id, kTrueSchema}, role);
      shape.unite(refined(copy(unmatched), {id, role}));
      unmatched = without(std::move(unmatched), id);
    } else {
      branches.push_back(refined(copy(unmatched), {id, role}));
    }
  }
  shape.unite(united(branches));
  shape.unite({.losses = unmatched.losses});
  simplify(shape, any.schemas.size());
}

Shape Lowering::violating(Shape shape, const AnyOf& any) {
  for (const SchemaId id : any.schemas) shape = without(std::move(shape), id);
  return shape;
}

void Lowering::require(Shape& shape, const OneOf& one, Role role) {
  work_.spend(one.schemas.size() * one.schemas.size() / 2);  // Each pair's tags are compared.
  const Shape whole = shape.take(types::kAll);
  std::vector<Shape> branches;
  std::vector<Tag> tags;
  for (const SchemaId id : one.schemas) {
    drop_empty(branches.emplace_back(refined(copy(whole), {id, role})));
    tags.push_back(tag_of(branches.back()));
  }
  std::size_t allowance = 0;
  for (std::size_t chosen = 0; chosen < one.schemas.size(); ++chosen) {
    Shape& branch = branches[chosen];
    for (std::size_t other = 0; other < one.schemas.size() && !branch.is_empty(); ++other) {
      if (other == chosen || are_apart(tags[chosen], tags[other])) continue;
      branch = without(std::move(branch), one.schemas[other]);
    }
    allowance += branch.objects.size() + branch.arrays.size();
  }
  shape.unite(united(branches));
  // Each branch is already simplified, and they are disjoint. Simplifying again could only drop
  // whole branches, so it is done only if there are very many alternatives.
  if (allowance > 4 * limits::kAlternatives)
    simplify(shape, std::max(4 * limits::kAlternatives, one.schemas.size()));
}

Shape Lowering::violating(Shape shape, const OneOf& one) {
  Shape unmatched = shape.take(types::kAll);
  Shape matched;
  for (const SchemaId id : one.schemas) {
    shape.unite(refined(copy(matched), {id, Role::kHolds}));
    matched.unite(refined(copy(unmatched), {id, Role::kHolds}));
    unmatched = without(std::move(unmatched), id);
    simplify(shape);
    simplify(matched, one.schemas.size());
  }
  unmatched.unite(std::move(shape));
  return unmatched;
}

void Lowering::require(Shape& shape, const Not& negation, Role /*role*/) {
  shape = without(std::move(shape), negation.schema);
}

Shape Lowering::violating(Shape shape, const Not& negation) {
  return refined(std::move(shape), {negation.schema, Role::kHolds});
}

void Lowering::require(Shape& shape, const Conditional& conditional, Role role) {
  const bool asserts_nothing =
      conditional.then == kTrueSchema && conditional.otherwise == kTrueSchema;
  if (asserts_nothing && !notes_evaluations(shape)) return;
  if (declares(role)) declare_keys_of(conditional.condition, shape);
  Shape met = refined(copy(shape), {conditional.condition, std::max(role, Role::kEvaluates)});
  drop_empty(met);
  shape = refined(without(std::move(shape), conditional.condition), {conditional.otherwise, role});
  shape.unite(refined(std::move(met), {conditional.then, role}));
  simplify(shape);
}

Shape Lowering::violating(Shape shape, const Conditional& conditional) {
  Shape result =
      without(refined(copy(shape), {conditional.condition, Role::kHolds}), conditional.then);
  if (conditional.otherwise != kTrueSchema) {
    result.unite(without(without(std::move(shape), conditional.condition), conditional.otherwise));
  }
  return result;
}

}  // namespace maskwright::grammar
