#include "grammar/lowering/unwritable.h"

#include <algorithm>
#include <set>
#include <unordered_set>

namespace maskwright::grammar {
namespace {

bool is_meant_to_forbid(const SchemaGraph& graph, SchemaId id) {
  return id == kFalseSchema ||
         std::ranges::any_of(graph.schemas[id].applied, [](const Assertion& assertion) {
           const auto* negation = std::get_if<Not>(&assertion.body);
           return negation != nullptr && negation->schema == kTrueSchema;
         });
}

void add_declaring_schemas(const Assertion& assertion, std::vector<SchemaId>& open) {
  std::visit(
      [&]<class Body>(const Body& body) {
        if constexpr (requires { body.schemas; }) {
          open.insert(open.end(), body.schemas.begin(), body.schemas.end());
        } else if constexpr (std::is_same_v<Body, Conditional>) {
          open.insert(open.end(), {body.then, body.otherwise});
        } else if constexpr (std::is_same_v<Body, Unevaluated>) {
          open.push_back(body.inner);
        }
      },
      assertion.body);
}

/// Calls visit(member of `properties`, its name) for each that the schemas declare.
template <class Visit>
void for_each_property(const SchemaGraph& graph, std::vector<SchemaId> open, WorkMeter& work,
                       Visit visit) {
  for (std::unordered_set<SchemaId> seen; !open.empty();) {
    const Schema& schema = graph.schemas[open.back()];
    const bool is_new = seen.insert(open.back()).second;
    open.pop_back();
    work.spend(4);
    if (!is_new) continue;
    for (const Assertion& assertion : schema.applied) add_declaring_schemas(assertion, open);
    for (const Assertion& assertion : schema.direct) {
      const auto* properties = std::get_if<Properties>(&assertion.body);
      if (properties == nullptr || !properties->has_named_list) continue;
      work.spend(properties->named.size());
      const Json* member = assertion.source->first_child;
      for (const Properties::Named& named : properties->named) {
        if (!is_meant_to_forbid(graph, named.schema)) visit(member, named.name);
        member = member->next_sibling;
      }
    }
  }
}

}  // namespace

std::vector<const Json*> unwritable_properties(const SchemaGraph& graph,
                                               std::span<const ObjectKeys> values,
                                               WorkMeter& work) {
  std::vector<const Json*> found;
  std::set<const Json*> unwritable;
  for (const ObjectKeys& value : values) {
    if (value.forbidden.empty()) continue;
    for_each_property(graph, value.schemas, work, [&](const Json* member, NameId name) {
      if (std::ranges::binary_search(value.forbidden, name) && unwritable.insert(member).second)
        found.push_back(member);
    });
  }
  for (const ObjectKeys& value : values) {
    if (unwritable.empty()) break;
    for_each_property(graph, value.schemas, work, [&](const Json* member, NameId name) {
      if (std::ranges::binary_search(value.writable, name)) unwritable.erase(member);
    });
  }
  std::erase_if(found, [&](const Json* member) { return !unwritable.contains(member); });
  return found;
}

}  // namespace maskwright::grammar
