// The schemas that the validator can reach, by URI.
#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/json/document.h"
#include "maskwright/schema_options.h"

namespace maskwright::conformance {

using grammar::Json;

/// A schema with a URI of its own.
struct SchemaResource {
  const Json* root = nullptr;
  std::string document_uri;
  std::string uri;
  /// 4, 6, 7, 2019 or 2020. Zero if the metaschema asks for what the validator does not know.
  int draft = 0;
  bool is_openapi = false;
  /// The last part of each vocabulary's URI, if a custom metaschema lists them.
  std::optional<std::set<std::string_view>> vocabularies;
  std::map<std::string, const Json*, std::less<>> anchors;
};

class Registry {
 public:
  /// Throws ConstraintError if `schema` is not JSON.
  Registry(std::string_view schema, const SchemaOptions& options);

  const Json& root() const { return documents_.front().root(); }
  const SchemaResource& resource_of(const Json& value) const;

  /// The target of a reference, which is a string in a schema. Null if there is none.
  const Json* resolve(const Json& reference);

 private:
  const Json* parse(const std::string& uri);
  void add_document(const Json& root, const std::string& uri, const SchemaResource& referrer);
  SchemaResource& add_resource(const Json& root, const std::string& uri,
                               const SchemaResource& parent);
  void read_metaschema(SchemaResource& resource);
  SchemaResource& add_names(const Json& schema, SchemaResource& parent);

  std::map<std::string, std::string> given_;
  std::deque<grammar::JsonDocument> documents_;
  std::map<std::string, const Json*> parsed_;
  std::map<const Json*, SchemaResource> by_root_;
  std::map<std::string, const SchemaResource*> by_uri_;
  std::map<const Json*, const Json*> targets_;
};

/// The schemas directly under `schema`, in any draft.
std::vector<const Json*> subschemas(const Json& schema);

}  // namespace maskwright::conformance
