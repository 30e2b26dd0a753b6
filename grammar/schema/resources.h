// The documents of one compile, the schema resources inside them, and what a reference points at.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "grammar/json/document.h"
#include "grammar/schema/vocabularies.h"
#include "maskwright/error.h"
#include "maskwright/schema_options.h"

namespace maskwright::grammar {

/// A schema with a URI of its own, and everything under it that has none.
struct Resource {
  const Json* root = nullptr;
  std::string uri;
  Dialect dialect = Dialect::kDraft2020;
  Vocabularies vocabularies;
  std::map<std::string, const Json*, std::less<>> anchors;
  /// The name is empty for a `$recursiveAnchor`.
  std::map<std::string_view, const Json*> dynamic_anchors;
};

inline bool is_before(Dialect dialect, Dialect other) {
  // OpenAPI 3.0 builds on the keywords of draft 4.
  return (dialect == Dialect::kOpenApi30 ? Dialect::kDraft4 : dialect) < other;
}

/// Whether the keyword's value is an object of schemas, as that of `properties` is.
bool holds_schemas_by_name(std::string_view keyword);

/// Appends the values directly under `schema` that are in the place of a schema, in any dialect.
void add_subschemas(const Json& schema, std::vector<const Json*>& found);

class Resources {
 public:
  /// Takes `schema` out of its wrapper, if it has one. `options` must outlive this.
  Resources(std::string_view schema, const SchemaOptions& options);

  const Json& root() const { return documents_.front().json.root(); }
  const Resource& resource_of(const Json& value) const;

  struct Resolved {
    const Json* target;  ///< Null if `pointer` leads nowhere from `root`.
    const Json* root;
    std::string pointer;
  };
  /// The target of a `$ref`, or the first target of a dynamic reference.
  Resolved resolve(const Json& reference);
  /// What one token of a JSON pointer names, or null.
  const Json* child(const Json& parent, std::string_view token);
  /// Each `$defs` and `definitions` of the schema itself.
  const std::vector<const Json*>& definitions() const { return definitions_; }

  /// A JSON pointer, after the URI of its document if that is not the schema itself.
  std::string pointer(const Json& value) const;
  [[noreturn]] void fail(ErrorCode code, const Json& at, const std::string& reason) const;

 private:
  struct Document {
    JsonDocument json;
    std::string uri;
  };

  const Resource& load(std::string_view text, const std::string& uri, Dialect dialect);
  const Resource* find(const std::string& uri, Dialect dialect);
  void index(const Json& document_root, Resource& resource);
  Resource& add_resource(const Json& root, const std::string& uri, Dialect dialect,
                         Vocabularies vocabularies);
  Resource& identify(const Json& schema, Resource& parent);
  void follow_metaschema(Resource& resource);
  Vocabularies vocabularies_of(const Json& list) const;
  const std::string* given(const std::string& uri) const;
  const Json& parse(std::string_view text, const std::string& uri);
  std::string absolute(const Resource& base, std::string_view location, const Json& at) const;
  const Json* follow(const Json& from, std::string_view pointer);

  const SchemaOptions& options_;
  std::deque<Document> documents_;
  std::deque<Resource> resources_;
  std::vector<const Json*> definitions_;
  std::map<std::string, const Resource*> by_uri_;
  std::unordered_map<const Json*, const Resource*> by_root_;
  /// The children of arrays and large objects, by their token in a pointer.
  std::unordered_map<const Json*, std::unordered_map<std::string, const Json*>> indexes_;
};

}  // namespace maskwright::grammar
