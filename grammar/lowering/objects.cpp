// Lowers the keywords about objects. An object's shape has named members, disjoint regions for all
// other keys, and bounds on the number of keys. With `properties: {"id": A}`,
// `patternProperties: {"^x": B}` and `additionalProperties: C`, there is the member `id`, a region
// for the keys that start with x, and one for the rest.
//
// To fail `additionalProperties`, `patternProperties` or `propertyNames`, an object must have some
// bad key, but it is not yet known which. That is kept as a "need". Needs are settled last, once
// every member is known. Each way to meet one becomes an alternative: some member has the bad
// value, or an unnamed key is required that has it.
#include <algorithm>

#include "grammar/lowering/lowering.h"

namespace maskwright::grammar {
namespace {

using Declaration = ObjectShape::Declaration;
using Member = ObjectShape::Member;
using Need = ObjectShape::Need;
using Region = ObjectShape::Region;

/// A matcher tracks each required region by one bit of ObjectProgress::regions_met.
constexpr std::size_t kMostRequiredRegions = 8;
/// A set of no more keys than this becomes named members, which are faster to match than a region.
constexpr std::uint32_t kFewKeys = 300;

std::vector<NameId> sorted_names(const Properties& properties) {
  std::vector<NameId> names;
  names.reserve(properties.named.size());
  for (const Properties::Named& named : properties.named) names.push_back(named.name);
  sort_unique(names);
  return names;
}

Declaration declaration_of(const Properties& properties) {
  if (properties.additional) return Declaration::kAllKeys;
  return properties.has_named_list ? Declaration::kProperties : Declaration::kNoKeys;
}

}  // namespace

/// Adds the member if it is new. That changes no object's validity, since it starts with the values
/// that its region allowed.
Member& Lowering::member(ObjectShape& object, NameId name) {
  const auto place = std::ranges::lower_bound(object.members, name, {}, &Member::name);
  if (place != object.members.end() && place->name == name) return *place;
  work_.spend(4 * object.regions.size() + (object.members.end() - place) / 64);
  const auto region = std::ranges::find_if(object.regions, [&](const Region& candidate) {
    return candidate.keys.contains(graph_.names[name]);
  });
  if (region == object.regions.end()) return *object.members.insert(place, {name, kNothing});
  return *object.members.insert(
      place, {.name = name, .value = region->value, .is_declared = region->is_declared});
}

/// The keys that an `if` mentions count as declared, whether or not it holds.
void Lowering::declare_keys_of(SchemaId condition, Shape& shape, std::size_t depth) {
  work_.spend(10 * (1 + shape.objects.size()));
  for (const Assertion& assertion : graph_.schemas[condition].applied) {
    const auto* all = std::get_if<AllOf>(&assertion.body);  // Also a $ref.
    if (all == nullptr || depth == limits::kSchemaDepth.most) continue;
    for (const SchemaId part : all->schemas) declare_keys_of(part, shape, depth + 1);
  }
  for (const Assertion& assertion : graph_.schemas[condition].direct) {
    for (ObjectShape& object : shape.objects) {
      if (const auto* properties = std::get_if<Properties>(&assertion.body)) {
        for (const Properties::Named& named : properties->named)
          member(object, named.name).is_declared = true;
      } else if (const auto* required = std::get_if<Required>(&assertion.body)) {
        for (const NameId name : required->names) member(object, name).is_declared = true;
      }
    }
  }
}

/// Makes a member of every key in the set. Returns false, and does nothing, if there are many.
bool Lowering::name_each(ObjectShape& object, const TextSet& keys) {
  if (keys.is_infinite()) return false;
  const auto [entry, is_new] = few_names_.try_emplace(keys);
  if (is_new && keys.count(kFewKeys + 1, work_) <= kFewKeys) {
    entry->second.emplace();
    for (std::string& key : keys.list(kFewKeys, Spelling::kBare, work_)) {
      entry->second->push_back(graph_.name_id(listed_names_.emplace_back(std::move(key))));
    }
  }
  if (!entry->second) return false;
  for (const NameId name : *entry->second) member(object, name);
  return true;
}

void Lowering::require(Shape& shape, const Properties& properties, Role role) {
  const Conjunct additional{properties.additional.value_or(kTrueSchema), role};
  const bool concerns_others = !properties.patterned.empty() || additional.schema != kTrueSchema;
  const std::vector<NameId> names =
      concerns_others ? sorted_names(properties) : std::vector<NameId>();
  for (ObjectShape& object : shape.objects) {
    if (declares(role))
      object.declaration = std::max(object.declaration, declaration_of(properties));
    for (const Properties::Named& named : properties.named) {
      Member& declared = member(object, named.name);
      declared.is_declared = declared.is_declared || declares(role);
      declared.value = with(declared.value, {named.schema, role});
      if (role == Role::kDeclares && properties.orders_keys &&
          declared.rank == ObjectShape::kUndeclared) {
        declared.rank = object.declared++;
      }
    }
    if (!concerns_others) continue;
    std::vector<Properties::Patterned> broad;
    for (const Properties::Patterned& patterned : properties.patterned) {
      if (!name_each(object, patterned.names)) broad.push_back(patterned);
    }
    work_.spend(object.members.size() * (1 + 10 * properties.patterned.size()));
    for (Member& known : object.members) {
      bool is_additional = !std::ranges::binary_search(names, known.name);
      for (const Properties::Patterned& patterned : properties.patterned) {
        if (!patterned.names.contains(graph_.names[known.name])) continue;
        known.value = with(known.value, {patterned.schema, role});
        known.is_declared = known.is_declared || declares(role);
        is_additional = false;
      }
      if (is_additional) known.value = with(known.value, additional);
    }
    split_regions(object, broad, additional);
  }
}

void Lowering::split_regions(ObjectShape& object, std::span<const Properties::Patterned> patterns,
                             Conjunct additional) {
  std::vector<Region> unmatched = std::exchange(object.regions, {});
  std::vector<Region>& matched = object.regions;
  for (const Properties::Patterned& patterned : patterns) {
    std::vector<Region> newly_matched;
    for (std::vector<Region>* regions : {&matched, &unmatched}) {
      for (const Region& region : std::exchange(*regions, {})) {
        const ConjunctionId value = with(region.value, {patterned.schema, additional.role});
        const std::optional<TextSet> inside = common(region.keys, patterned.names);
        if (!inside || (regions == &matched && value == region.value)) {
          regions->push_back(region);
          continue;
        }
        if (value != kNothing)
          newly_matched.push_back(
              {*inside, value, region.is_declared || declares(additional.role)});
        for (const TextSet& keys : outside(region.keys, patterned.names))
          regions->push_back({keys, region.value, region.is_declared});
      }
    }
    matched.insert(matched.end(), newly_matched.begin(), newly_matched.end());
  }
  for (const Region& region : unmatched) {
    const ConjunctionId value = with(region.value, additional);
    if (value != kNothing) object.regions.push_back({region.keys, value, region.is_declared});
  }
}

Shape Lowering::violating(Shape shape, const Properties& properties) {
  Shape result;
  // If a member can never have the value that `properties` asks for, the object fails the schema
  // just by having that key. The other ways to fail then need cover only the objects without it.
  // That keeps an optional discriminator from multiplying the alternatives.
  for (ObjectShape& object : shape.objects) {
    for (const Properties::Named& named : properties.named) {
      const auto known = std::ranges::lower_bound(object.members, named.name, {}, &Member::name);
      if (known == object.members.end() || known->name != named.name) continue;
      if (known->value == kNothing || known->required ||
          !is_surely_empty(with(known->value, {named.schema, Role::kHolds})))
        continue;
      work_.spend(20 + object.members.size());
      member(result.objects.emplace_back(object), named.name).required = true;
      known->value = kNothing;
    }
  }
  for (const ObjectShape& object : shape.objects) {
    for (const Properties::Named& named : properties.named) {
      work_.spend(20 + object.members.size());
      ObjectShape with_bad_value = object;
      Member& bad = member(with_bad_value, named.name);
      bad.value = with(bad.value, {named.schema, Role::kFails});
      bad.required = true;
      if (!is_surely_empty(bad.value)) result.objects.push_back(std::move(with_bad_value));
    }
  }
  std::vector<TextSet> additional_keys(1);
  for (const Properties::Patterned& patterned : properties.patterned) {
    result.unite(
        needing(shape, {patterned.names, {}, with(kAnything, {patterned.schema, Role::kFails})}));
    if (properties.additional) additional_keys = outside(additional_keys, patterned.names);
  }
  const ConjunctionId bad =
      with(kAnything, {properties.additional.value_or(kTrueSchema), Role::kFails});
  for (const TextSet& keys : additional_keys)
    result.unite(needing(shape, {keys, sorted_names(properties), bad}));
  return result;
}

Shape Lowering::needing(const Shape& shape, const Need& need) {
  if (need.value == kNothing) return {};
  Shape result = copy({.objects = shape.objects});
  for (ObjectShape& object : result.objects) {
    for (const NameId name : need.except) member(object, name);
    if (std::ranges::find(object.needs, need) == object.needs.end()) object.needs.push_back(need);
  }
  return result;
}

void Lowering::require(Shape& shape, const Required& required, Role role) {
  work_.spend(4 * shape.objects.size() * required.names.size());
  for (ObjectShape& object : shape.objects) {
    for (const NameId name : required.names) {
      Member& needed = member(object, name);
      needed.required = true;
      if (declares(role)) needed.is_declared = true;
      if (declares(role) && required.orders_keys) needed.is_demanded = true;
    }
  }
}

Shape Lowering::violating(const Shape& shape, const Required& required) {
  Shape result;
  for (const ObjectShape& object : shape.objects) {
    for (const NameId name : required.names) {
      work_.spend(20 + object.members.size());
      ObjectShape lacking = object;
      Member& absent = member(lacking, name);
      absent.value = kNothing;
      if (!absent.required) result.objects.push_back(std::move(lacking));
    }
  }
  return result;
}

void Lowering::require(Shape& shape, const PropertyCount& count, Role /*role*/) {
  for (ObjectShape& object : shape.objects) object.count = object.count & count.count;
}

Shape Lowering::violating(const Shape& shape, const PropertyCount& count) {
  Shape result;
  for (const CountRange other : count.count.complement()) {
    Shape part = copy({.objects = shape.objects});
    require(part, PropertyCount{other}, Role::kHolds);
    if (other.min > limits::kUnnamedProperties.most) give_up(part, kTooLongJustToFail);
    result.unite(std::move(part));
  }
  return result;
}

void Lowering::require(Shape& shape, const PropertyNames& names, Role role) {
  if (shape.objects.empty()) return;
  const Restorer value(first_for_value_, applying_.size());
  const Shape allowed = refined(Shape::everything(types::kString), {names.schema, Role::kHolds});
  shape.unite({.losses = allowed.losses});
  const std::vector<TextSet> key_sets = disjoint_strings(allowed);
  for (ObjectShape& object : shape.objects) {
    if (declares(role)) object.declaration = Declaration::kAllKeys;
    for (Member& known : object.members) {
      const auto has_name = [&](const TextSet& keys) {
        return keys.contains(graph_.names[known.name]);
      };
      if (std::ranges::none_of(key_sets, has_name)) known.value = kNothing;
    }
    for (const Region& region : std::exchange(object.regions, {})) {
      for (const TextSet& keys : key_sets) {
        if (const auto both = common(region.keys, keys))
          object.regions.push_back({*both, region.value, region.is_declared});
      }
    }
  }
}

Shape Lowering::violating(const Shape& shape, const PropertyNames& names) {
  if (shape.objects.empty()) return {};
  const Restorer value(first_for_value_, applying_.size());
  const Shape bad = without(Shape::everything(types::kString), names.schema);
  Shape result{.losses = bad.losses};
  for (const TextSet& keys : bad.string_sets) result.unite(needing(shape, {keys, {}, kAnything}));
  for (const std::string_view key : bad.string_values) {
    Shape with_key = copy({.objects = shape.objects});
    require(with_key, Required{{graph_.name_id(key)}}, Role::kHolds);
    result.unite(std::move(with_key));
  }
  return result;
}

void Lowering::settle_needs(Shape& shape) {
  for (ObjectShape& object : shape.objects) {
    for (std::size_t i = object.regions.size(); i-- > 0;) {
      if (name_each(object, object.regions[i].keys))
        object.regions.erase(object.regions.begin() + static_cast<std::ptrdiff_t>(i));
    }
    for (const Need& need : object.needs) {
      for (const Region& region : object.regions) {
        if (const auto keys = common(region.keys, need.keys)) name_each(object, *keys);
      }
    }
  }
  const auto has_needs = [](const ObjectShape& object) { return !object.needs.empty(); };
  while (std::ranges::any_of(shape.objects, has_needs)) {
    const std::size_t allowance = shape.objects.size();
    for (ObjectShape& object : std::exchange(shape.objects, {})) {
      if (has_needs(object)) {
        settle_last_need(std::move(object), shape);
      } else {
        shape.objects.push_back(std::move(object));
      }
    }
    simplify(shape, allowance);
  }
}

void Lowering::settle_last_need(ObjectShape object, Shape& settled) {
  const Need need = std::move(object.needs.back());
  object.needs.pop_back();
  const auto option = [&]() -> ObjectShape& {
    work_.spend(20 + object.members.size());
    return settled.objects.emplace_back(object);
  };
  std::vector<Member> candidates;
  for (const Member& known : object.members) {
    if (!may_meet(known, need)) continue;
    const ConjunctionId value = conjunctions_.both(known.value, need.value);
    if (known.required && value == known.value) {
      option();
      return;
    }
    Member& candidate = candidates.emplace_back(known);
    candidate.value = value;
    candidate.required = true;
  }
  for (const Member& candidate : candidates) member(option(), candidate.name) = candidate;

  // The part of a region that could meet the need. Nothing if it has no key that is not a member.
  const auto with_room = [&](const Region& region) -> std::optional<Region> {
    const std::optional<TextSet> keys = common(region.keys, need.keys);
    const ConjunctionId value = conjunctions_.both(region.value, need.value);
    if (!keys || is_surely_empty(value)) return std::nullopt;
    const auto is_member = [&](const Member& known) {
      return keys->contains(graph_.names[known.name]);
    };
    if (!keys->is_infinite() &&
        keys->count(kUnbounded, work_) == std::ranges::count_if(object.members, is_member)) {
      return std::nullopt;
    }
    return Region{*keys, value, region.is_declared};
  };
  for (std::size_t i = 0; i < object.required_regions.size(); ++i) {
    if (const auto shared = with_room(object.required_regions[i]))
      option().required_regions[i] = *shared;
  }
  for (const Region& region : object.regions) {
    const std::optional<Region> own = with_room(region);
    if (own && object.required_regions.size() == kMostRequiredRegions) {
      settled.lose({source_, "too many keys would be required just to fail other schemas"});
    } else if (own) {
      option().required_regions.push_back(*own);
    }
  }
}

bool Lowering::may_meet(const Member& known, const Need& need) {
  return known.value != kNothing && !std::ranges::binary_search(need.except, known.name) &&
         need.keys.contains(graph_.names[known.name]) &&
         !is_surely_empty(conjunctions_.both(known.value, need.value));
}

bool Lowering::is_surely_empty(const ObjectShape& object) {
  work_.spend(object.members.size() * (1 + 4 * object.needs.size()));
  std::size_t required = object.required_regions.size();
  std::size_t possible = 0;
  for (const Member& known : object.members) {
    if (known.required && is_surely_empty(known.value)) return true;
    if (known.required) ++required;
    if (known.value != kNothing) ++possible;
  }
  if (object.count.is_empty() || required > object.count.max) return true;
  if (object.regions.empty() && possible < object.count.min) return true;
  return std::ranges::any_of(object.needs, [&](const Need& need) {
    const auto has_room = [&](const Region& region) {
      return common(region.keys, need.keys) &&
             !is_surely_empty(conjunctions_.both(region.value, need.value));
    };
    return std::ranges::none_of(object.regions, has_room) &&
           std::ranges::none_of(object.members,
                                [&](const Member& known) { return may_meet(known, need); });
  });
}

}  // namespace maskwright::grammar
