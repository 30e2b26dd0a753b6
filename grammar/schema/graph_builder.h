// Hands out the ids of a SchemaGraph, and keeps the list of schemas that are yet to be read. With
// that list, reading needs no recursion however deep or cyclic the schema is.
#pragma once

#include <map>
#include <optional>
#include <unordered_map>
#include <vector>

#include "grammar/regex/regex.h"
#include "grammar/schema/resources.h"
#include "grammar/schema/schema.h"

namespace maskwright::grammar {

/// The target of each dynamic anchor, as bound by the outermost resource entered so far. One JSON
/// schema is read once for each scope that it is reached in.
using DynamicScope = std::map<std::string_view, const Json*>;

class GraphBuilder {
 public:
  struct Unread {
    SchemaId id;
    const Json* json;
    /// Null if `json` is not a schema, but the one value that the schema accepts.
    const DynamicScope* scope;
  };

  GraphBuilder(Resources& resources, WorkMeter& work);

  SchemaId root() { return schema(resources_.root(), scopes_.begin()->first); }
  SchemaId schema(const Json& json, const DynamicScope& outer);
  SchemaId constant(const Json& value);
  SchemaId add(Schema schema) { return graph_.add(std::move(schema)); }
  NameId name(std::string_view text) { return graph_.name_id(text); }
  /// Throws ConstraintError, without a pointer.
  const CompiledRegex& pattern(std::string_view text);
  /// For a pattern that ignores case: all that any dialect lets it match. The graph owns the set.
  const TextSet& widest_reading(std::string_view pattern);

  std::optional<Unread> next_unread();
  void define(SchemaId id, Schema schema) { graph_.schemas[id] = std::move(schema); }
  SchemaGraph finish(SchemaId root) &&;

 private:
  using SchemaIds = std::unordered_map<const Json*, SchemaId>;

  SchemaId enqueue(const Json& json, const DynamicScope* scope);

  Resources& resources_;
  WorkMeter& work_;
  SchemaGraph graph_;
  std::vector<Unread> unread_;
  std::size_t read_ = 0;
  std::map<DynamicScope, SchemaIds> scopes_;
  std::unordered_map<std::string_view, CompiledRegex> patterns_;
  std::unordered_map<std::string_view, const TextSet*> widest_readings_;
};

}  // namespace maskwright::grammar
