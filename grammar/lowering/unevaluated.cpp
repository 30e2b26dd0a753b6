// `unevaluatedItems` and `unevaluatedProperties`.
//
// Inside a schema that has one of these, every alternative notes the assertions that evaluated its
// items and properties. Branches are split until all the values of an alternative share the same
// notes. For each alternative, the keyword then becomes an ordinary `items` or
// `additionalProperties`.
//
// Beside `anyOf: [{properties: {a: A}}, {properties: {b: B}}]`, there are three alternatives: the
// first branch holds, the second does, or both do. In those, `unevaluatedProperties: false` allows
// only a, only b, and both. So an `anyOf` of n branches can make 2^n - 1 alternatives, and
// simplify.cpp limits them.
#include <algorithm>

#include "grammar/lowering/lowering.h"

namespace maskwright::grammar {
namespace {

template <class Body>
bool is(const Assertion& assertion) {
  return std::holds_alternative<Body>(assertion.body);
}

Properties unevaluated_properties(std::span<const Assertion* const> notes, SchemaId schema) {
  Properties result{.additional = schema, .orders_keys = false};
  for (const Assertion* note : notes) {
    if (const auto* inner = std::get_if<Unevaluated>(&note->body)) {
      if (inner->properties) return {};
    } else if (const auto* evaluated = std::get_if<Properties>(&note->body)) {
      if (evaluated->additional) return {};
      for (const auto& named : evaluated->named) result.named.push_back({named.name, kTrueSchema});
      for (const auto& patterned : evaluated->patterned)
        result.patterned.push_back({patterned.names, kTrueSchema});
    }
  }
  return result;
}

}  // namespace

void Lowering::note_evaluation(Shape& shape, const Assertion& assertion) {
  const auto note = [&](auto& containers) {
    for (auto& container : containers) {
      if (!container.evaluations.empty()) container.evaluations.push_back(&assertion);
    }
  };
  if (is<Unevaluated>(assertion) || is<Items>(assertion) || is<Contains>(assertion))
    note(shape.arrays);
  if (is<Unevaluated>(assertion) || is<Properties>(assertion)) note(shape.objects);
}

Items Lowering::unevaluated_items(std::span<const Assertion* const> notes, SchemaId schema) {
  std::size_t evaluated = 0;
  std::vector<SchemaId> either{schema};
  for (const Assertion* note : notes) {
    if (const auto* inner = std::get_if<Unevaluated>(&note->body)) {
      if (inner->items) return {};
    } else if (const auto* items = std::get_if<Items>(&note->body)) {
      if (items->rest) return {};
      evaluated = std::max(evaluated, items->prefix.size());
    } else if (const auto* contains = std::get_if<Contains>(&note->body)) {
      if (contains->evaluates_items) either.push_back(contains->schema);
    }
  }
  sort_unique(either);
  const auto [entry, is_new] = unions_.try_emplace(either, schema);
  if (is_new && either.size() > 1)
    entry->second = graph_.add({source_, {}, {{source_, AnyOf{either}}}});
  return {std::vector(evaluated, kTrueSchema), entry->second};
}

/// Applies the inner schema, and empties `shape` into one part for each alternative.
std::vector<Shape> Lowering::evaluated_parts(Shape& shape, const Unevaluated& unevaluated,
                                             Role role) {
  for (ArrayShape& array : shape.arrays) array.evaluations.push_back(nullptr);
  for (ObjectShape& object : shape.objects) object.evaluations.push_back(nullptr);
  require(shape, unevaluated.inner, std::min(role, Role::kEvaluates));
  return shape.take_parts();
}

/// Takes off the notes that the part made inside this keyword's schema. Returns the ordinary
/// assertion that the keyword amounts to for the part, if any.
std::optional<Assertion> Lowering::take_unevaluated(Shape& part, const Unevaluated& unevaluated,
                                                    bool keep_notes) {
  if (part.arrays.empty() && part.objects.empty()) return std::nullopt;
  Evaluations& notes =
      part.arrays.empty() ? part.objects[0].evaluations : part.arrays[0].evaluations;
  const auto first = std::find(notes.rbegin(), notes.rend(), nullptr).base();
  std::optional<Assertion> result;
  if (!part.arrays.empty() && unevaluated.items) {
    result = {source_, unevaluated_items({first, notes.end()}, *unevaluated.items)};
  } else if (!part.objects.empty() && unevaluated.properties) {
    result =
        with_keys_of_rules(unevaluated_properties({first, notes.end()}, *unevaluated.properties),
                           {first, notes.end()});
  }
  const bool is_outermost = first - 1 == notes.begin();
  notes.erase(first - 1, keep_notes && !is_outermost ? first : notes.end());
  return result;
}

void Lowering::require(Shape& shape, const Unevaluated& unevaluated, Role role) {
  for (Shape& part : evaluated_parts(shape, unevaluated, role)) {
    if (const auto rest = take_unevaluated(part, unevaluated, role != Role::kHolds)) {
      std::visit([&](const auto& body) { require(part, body, role); }, rest->body);
    }
    shape.unite(std::move(part));
  }
  simplify(shape, shape.objects.size() + shape.arrays.size());
}

Shape Lowering::violating(Shape shape, const Unevaluated& unevaluated) {
  Shape result = without(copy(shape), unevaluated.inner);
  for (Shape& part : evaluated_parts(shape, unevaluated, Role::kHolds)) {
    if (const auto rest = take_unevaluated(part, unevaluated, false))
      result.unite(violating(part, *rest));
  }
  result.unite(std::move(shape));  // Its losses.
  return result;
}

}  // namespace maskwright::grammar
