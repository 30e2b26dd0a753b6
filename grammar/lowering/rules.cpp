// Keeps many conditions on one object from multiplying its alternatives.
//
// A rule here is an `if`, a `not`, or a small `anyOf` or `oneOf` that mentions only named keys,
// such as `if: {required: ["a"]}, then: {required: ["b"]}`. Applying a rule can double an object's
// alternatives, and the schema of a form has dozens. So once a few rules have made many
// alternatives, the value is lowered again, and this time its objects only list their rules. The
// lists become circuits at the end (rule_circuit.h).
//
// A rule about a single key is restated as a schema for that key's value, and lowered there.
//
// A rule may also decide whether a key counts as declared or evaluated:
// `then: {properties: {x: {}}}` declares x only where the `if` holds. That becomes one more rule:
// the `if` holds, or x is absent.
#include <algorithm>

#include "grammar/lowering/lowering.h"

namespace maskwright::grammar {
namespace {

/// A larger union is not treated as a rule. It is a choice among kinds of object, each of which
/// keeps its own order of keys.
constexpr std::size_t kMostBranches = 16;
constexpr std::size_t kDeepestRule = 32;

template <class Body, class... Bodies>
constexpr bool kIsAmong = (std::is_same_v<Body, Bodies> || ...);

/// The keys that an assertion names, and the schemas that it applies to the same value.
struct Parts {
  std::vector<NameId> keys;
  std::vector<SchemaId> schemas;
};

/// Nothing if what it asks of an object is about more than named keys.
template <class Body>
std::optional<Parts> parts_of(const Body& body) {
  if constexpr (std::is_same_v<Body, Properties>) {
    if (!body.patterned.empty() || body.additional) return std::nullopt;
    Parts parts;
    for (const Properties::Named& named : body.named) parts.keys.push_back(named.name);
    return parts;
  } else if constexpr (std::is_same_v<Body, Required>) {
    return Parts{body.names};
  } else if constexpr (kIsAmong<Body, AllOf, AnyOf, OneOf>) {
    if (!std::is_same_v<Body, AllOf> && body.schemas.size() > kMostBranches) return std::nullopt;
    return Parts{{}, body.schemas};
  } else if constexpr (std::is_same_v<Body, Not>) {
    return Parts{{}, {body.schema}};
  } else if constexpr (std::is_same_v<Body, Conditional>) {
    return Parts{{}, {body.condition, body.then, body.otherwise}};
  } else if constexpr (std::is_same_v<Body, Values>) {
    return body.containers.empty() ? std::optional(Parts{}) : std::nullopt;
  } else if constexpr (kIsAmong<Body, PropertyCount, PropertyNames, Refusal, Unevaluated>) {
    return std::nullopt;
  } else {
    return Parts{};
  }
}

/// Restates a rule that names one key as a schema for the key's value.
class OneKeyRule {
 public:
  struct Meaning {
    SchemaId value = kTrueSchema;  ///< What the value must satisfy, if the key is present.
    bool holds_without = true;     ///< Whether the rule holds if the key is absent.
  };

  OneKeyRule(SchemaGraph& graph, WorkMeter& work) : graph_(graph), work_(work) {}

  Meaning of(const Assertion& assertion) {
    work_.spend(40);
    return std::visit([&](const auto& body) { return of(assertion.source, body); }, assertion.body);
  }

 private:
  static Meaning constant(bool holds) { return {holds ? kTrueSchema : kFalseSchema, holds}; }

  Meaning of(SchemaId id) {
    const Schema& schema = graph_.schemas[id];
    AllOf all;
    bool holds_without = true;
    for (const auto* list : {&schema.direct, &schema.applied}) {
      for (const Assertion& assertion : *list) {
        const Meaning part = of(assertion);
        if (part.value != kTrueSchema) all.schemas.push_back(part.value);
        holds_without = holds_without && part.holds_without;
      }
    }
    return {all.schemas.empty() ? kTrueSchema : add(schema.source, std::move(all)), holds_without};
  }

  template <class Body>
  Meaning of(const Json* source, const Body& body) {
    if constexpr (std::is_same_v<Body, Properties>) {
      return {body.named.empty() ? kTrueSchema : body.named[0].schema};
    } else if constexpr (std::is_same_v<Body, Required>) {
      return {kTrueSchema, body.names.empty()};
    } else if constexpr (kIsAmong<Body, AllOf, AnyOf, OneOf>) {
      Body restated;
      std::size_t holding = 0;
      for (const SchemaId id : body.schemas) {
        const Meaning part = of(id);
        restated.schemas.push_back(part.value);
        holding += part.holds_without ? 1 : 0;
      }
      const std::size_t least = std::is_same_v<Body, AllOf> ? body.schemas.size() : 1;
      return {add(source, std::move(restated)),
              std::is_same_v<Body, OneOf> ? holding == 1 : holding >= least};
    } else if constexpr (std::is_same_v<Body, Not>) {
      const Meaning inner = of(body.schema);
      return {add(source, Not{inner.value}), !inner.holds_without};
    } else if constexpr (std::is_same_v<Body, Conditional>) {
      const Meaning condition = of(body.condition);
      const Meaning then = of(body.then);
      const Meaning otherwise = of(body.otherwise);
      return {add(source, Conditional{condition.value, then.value, otherwise.value}),
              (condition.holds_without ? then : otherwise).holds_without};
    } else if constexpr (std::is_same_v<Body, Types>) {
      return constant((body.types & types::kObject) != 0);
    } else {
      return constant(!std::is_same_v<Body, Values>);
    }
  }

  template <class Body>
  SchemaId add(const Json* source, Body body) {
    return graph_.add({source, {}, {{source, std::move(body)}}});
  }

  SchemaGraph& graph_;
  WorkMeter& work_;
};

}  // namespace

/// The keys that the assertion mentions. Nothing if it asks more of an object than named keys can
/// settle.
const std::optional<std::vector<NameId>>& Lowering::keys_of_rule(const Assertion& assertion,
                                                                 std::size_t depth) {
  // The entry starts empty. So an assertion that refers back to itself finds nothing, and is no
  // rule.
  const auto [entry, is_new] = keys_of_rules_.try_emplace(&assertion);
  std::optional<std::vector<NameId>>& keys = entry->second;
  if (!is_new || depth > kDeepestRule) return keys;
  std::optional<Parts> parts =
      std::visit([](const auto& body) { return parts_of(body); }, assertion.body);
  if (!parts) return keys;
  for (const SchemaId id : parts->schemas) {
    for (const auto* list : {&graph_.schemas[id].direct, &graph_.schemas[id].applied}) {
      for (const Assertion& inner : *list) {
        const std::optional<std::vector<NameId>>& more = keys_of_rule(inner, depth + 1);
        if (!more) return keys;
        work_.spend(10 + 4 * more->size());
        parts->keys.insert(parts->keys.end(), more->begin(), more->end());
      }
    }
  }
  sort_unique(parts->keys);
  return keys = std::move(parts->keys);
}

bool Lowering::is_rule(const Assertion& assertion) {
  const auto branches = []<class Body>(const Body&) {
    return kIsAmong<Body, AnyOf, OneOf, Not, Conditional>;
  };
  return std::visit(branches, assertion.body) && keys_of_rule(assertion).has_value();
}

/// Records a rule in the shape's objects, for their circuits, and applies it at once to the shape's
/// other types. Returns false, and does nothing, if the assertion is no rule.
bool Lowering::defer(Shape& shape, const Assertion& assertion, Role role) {
  if (shape.objects.empty() || !is_rule(assertion)) return false;
  Shape objects = shape.take(types::kObject);
  const std::vector<NameId>& keys = keys_of_rule(assertion).value();
  OneKeyRule::Meaning meaning;
  if (keys.size() == 1) meaning = OneKeyRule(graph_, work_).of(assertion);
  for (ObjectShape& object : objects.objects) {
    work_.spend(10 + 4 * keys.size());
    for (const NameId key : keys) member(object, key);
    if (keys.size() == 1 && (!declares(role) || member(object, keys[0]).is_declared)) {
      ObjectShape::Member& only = member(object, keys[0]);
      only.value = with(only.value, {meaning.value, role});
      only.required = only.required || !meaning.holds_without;
    } else {
      object.rules.push_back({&assertion, role});
    }
    if (role != Role::kHolds && !object.evaluations.empty())
      object.evaluations.push_back(&assertion);
  }
  require(shape, assertion, role);
  shape.unite(std::move(objects));
  return true;
}

Shape Lowering::multiplied(ObjectShape object) {
  const std::vector<ObjectShape::Rule> rules = std::exchange(object.rules, {});
  const Restorer eager(rules_, {});
  Shape shape{.objects = {std::move(object)}};
  for (const auto& [assertion, role] : rules) require(shape, *assertion, role);
  return shape;
}

/// Records, for each key that the assertion declares or evaluates (as `role` says), the condition
/// under which it does so. `guard` is the condition under which the assertion itself applies.
void Lowering::add_guards(const Assertion& assertion, SchemaId guard, Role role, Guards& guards) {
  work_.spend(20);
  const auto enter = [&](SchemaId id, std::optional<SchemaId> condition) {
    if (id == kTrueSchema) return;
    const SchemaId inner = condition ? add_applied(AllOf{{guard, *condition}}) : guard;
    for (const auto* list : {&graph_.schemas[id].direct, &graph_.schemas[id].applied}) {
      for (const Assertion& part : *list) add_guards(part, inner, role, guards);
    }
  };
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (kIsAmong<Body, Properties, Required>) {
          if (std::is_same_v<Body, Required> && role != Role::kDeclares) return;
          for (const NameId key : *keys_of_rule(assertion)) guards[key].push_back(guard);
        } else if constexpr (kIsAmong<Body, AllOf, AnyOf, OneOf>) {
          for (const SchemaId id : body.schemas)
            enter(id, std::is_same_v<Body, AllOf> ? std::nullopt : std::optional(id));
        } else if constexpr (std::is_same_v<Body, Conditional>) {
          // The keys that an `if` asks about belong to the object, whichever way the answer goes.
          enter(body.condition,
                role == Role::kDeclares ? std::nullopt : std::optional(body.condition));
          enter(body.then, body.condition);
          enter(body.otherwise, add_applied(Not{body.condition}));
        }
      },
      assertion.body);
}

/// A schema that says: one of `guards` holds, or the key is absent, or its value satisfies
/// `otherwise`.
SchemaId Lowering::guarded(NameId key, std::vector<SchemaId> guards, SchemaId otherwise) {
  sort_unique(guards);
  if (guards[0] == kTrueSchema) return kTrueSchema;
  guards.push_back(graph_.add(
      {source_, {{source_, Properties{.named = {{key, otherwise}}, .orders_keys = false}}}}));
  // A rule may have only kMostBranches branches, so more are nested.
  while (guards.size() > 1) {
    const auto size = static_cast<std::ptrdiff_t>(std::min(guards.size(), kMostBranches));
    const SchemaId either = add_applied(AnyOf{{guards.begin(), guards.begin() + size}});
    guards.erase(guards.begin(), guards.begin() + size);
    guards.push_back(either);
  }
  // The double `not` keeps the schema from declaring or evaluating any key.
  return add_applied(Not{add_applied(Not{guards[0]})});
}

void Lowering::declare_keys_of_rules(ObjectShape& object) {
  if (object.rules.empty() || object.declaration != ObjectShape::Declaration::kProperties) return;
  const Restorer source(source_, object.rules[0].assertion->source);
  Guards guards;
  for (const auto& [assertion, role] : object.rules) {
    if (declares(role)) add_guards(*assertion, kTrueSchema, role, guards);
  }
  for (auto& [key, conditions] : guards) {
    ObjectShape::Member& known = member(object, key);
    if (std::exchange(known.is_declared, true) || known.required) continue;
    const SchemaId rule = guarded(key, std::move(conditions), kFalseSchema);
    if (rule != kTrueSchema)
      object.rules.push_back({graph_.schemas[rule].applied.data(), Role::kHolds});
  }
}

/// What `unevaluatedProperties` asserts, given that the rules among `notes` evaluate some keys only
/// under conditions. `rest` is what it would assert if they evaluated nothing.
Assertion Lowering::with_keys_of_rules(Properties rest, std::span<const Assertion* const> notes) {
  Guards guards;
  for (const Assertion* note : notes) {
    if (rest.additional && is_rule(*note)) add_guards(*note, kTrueSchema, Role::kEvaluates, guards);
  }
  for (const Properties::Named& named : rest.named) guards.erase(named.name);
  for (const Properties::Patterned& patterned : rest.patterned) {
    work_.spend(10 * guards.size());
    std::erase_if(guards,
                  [&](const auto& key) { return patterned.names.contains(name(key.first)); });
  }
  if (guards.empty()) return {source_, std::move(rest)};
  AllOf all;
  for (auto& [key, conditions] : guards) {
    rest.named.push_back({key, kTrueSchema});
    all.schemas.push_back(guarded(key, std::move(conditions), *rest.additional));
  }
  all.schemas.push_back(graph_.add({source_, {{source_, std::move(rest)}}}));
  return {source_, std::move(all)};
}

}  // namespace maskwright::grammar
