#include "conformance/validator/registry.h"

#include <re2/re2.h>

#include <charconv>
#include <utility>

#include "grammar/json/text.h"
#include "grammar/schema/metaschemas.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

std::string before_fragment(std::string_view uri) {
  return std::string(uri.substr(0, uri.find('#')));
}

std::string decoded_fragment(std::string_view uri) {
  std::string fragment;
  for (std::size_t at = before_fragment(uri).size() + 1; at < uri.size(); ++at) {
    const char* hex = uri.data() + at + 1;
    unsigned byte = 0;
    if (uri[at] == '%' && at + 2 < uri.size() &&
        std::from_chars(hex, hex + 2, byte, 16).ptr == hex + 2) {
      fragment += static_cast<char>(byte);
      at += 2;
    } else {
      fragment += uri[at];
    }
  }
  return fragment;
}

/// Each part keeps its delimiter, so an empty one is absent.
struct Uri {
  explicit Uri(const std::string& text) {
    static const RE2 parts(R"(([^:/?]+:)?(//[^/?]*)?([^?]*)((?s:.*)))");
    RE2::FullMatch(text, parts, &scheme, &authority, &path, &query);
  }

  std::string scheme, authority, path, query;
};

std::string without_dot_segments(std::string_view path) {
  const bool is_absolute = path.starts_with('/');
  std::string out = "/";
  for (path.remove_prefix(is_absolute ? 1 : 0); !path.empty();) {
    const std::string_view segment = path.substr(0, std::min(path.find('/'), path.size() - 1) + 1);
    path.remove_prefix(segment.size());
    if (segment == ".." || segment == "../") {
      if (out.size() > 1) out.erase(out.rfind('/', out.size() - 2) + 1);
    } else if (segment != "." && segment != "./") {
      out += segment;
    }
  }
  return out.substr(is_absolute ? 0 : 1);
}

/// RFC 3986, section 5.2, less the fragment.
std::string resolve_uri(const std::string& base_text, std::string_view reference) {
  const Uri base(base_text);
  Uri uri(before_fragment(reference));
  if (uri.scheme.empty() && uri.authority.empty()) {
    uri.authority = base.authority;
    if (uri.path.empty()) {
      uri.path = base.path;
      if (uri.query.empty()) uri.query = base.query;
    } else if (!uri.path.starts_with('/')) {
      const bool is_bare_host = base.path.empty() && !base.authority.empty();
      uri.path.insert(0, is_bare_host ? "/" : base.path.substr(0, base.path.rfind('/') + 1));
    }
  }
  if (uri.scheme.empty()) uri.scheme = base.scheme;
  return uri.scheme + uri.authority + without_dot_segments(uri.path) + uri.query;
}

const Json* follow_pointer(const Json* value, std::string pointer) {
  while (value != nullptr && !pointer.empty()) {
    std::string token = pointer.substr(1, pointer.find('/', 1) - 1);
    pointer.erase(0, token.size() + 1);
    RE2::GlobalReplace(&token, "~1", "/");
    RE2::GlobalReplace(&token, "~0", "~");
    const Json* parent = std::exchange(value, nullptr);
    for (const Json& child : *parent) {
      if (token == (parent->is_array() ? std::to_string(child.index) : child.key)) value = &child;
    }
  }
  return value;
}

using Targets = std::map<std::string, const Json*>;  // By their text, so that copies count once.

/// Follows a pointer whose keys may have their slashes unescaped.
void follow_loosely(const Json& from, std::string_view pointer, Targets& targets) {
  if (pointer.empty()) targets.try_emplace(grammar::json_text(from), &from);
  for (const Json& child : from) {
    const std::string step =
        "/" + (from.is_array() ? std::to_string(child.index) : std::string(child.key));
    if (pointer == step || pointer.starts_with(step + "/"))
      follow_loosely(child, pointer.substr(step.size()), targets);
  }
}

void find_definition(const Json& schema, std::string_view name, Targets& targets) {
  for (const char* keyword : {"$defs", "definitions"}) {
    if (const Json* definitions = schema.find(keyword)) follow_loosely(*definitions, name, targets);
  }
}

/// For a pointer that leads nowhere. Definitions may be in a schema around the reference, or else
/// anywhere. Null unless there is one target.
const Json* meant_target(const Json& reference, const Json& root, std::string pointer) {
  static const RE2 definition(R"(/(?:\$defs|definitions)(/(?s:.*)))");
  RE2::GlobalReplace(&pointer, "~1", "/");
  RE2::GlobalReplace(&pointer, "~0", "~");
  Targets targets;
  follow_loosely(root, pointer, targets);
  if (std::string name; targets.empty() && RE2::FullMatch(pointer, definition, &name)) {
    find_definition(root, name, targets);
    std::vector<const Json*> open;
    for (const Json* around = reference.text.starts_with('#') ? reference.parent : nullptr;
         around != nullptr && targets.empty(); around = around->parent) {
      find_definition(*around, name, targets);
      if (around->parent == nullptr && targets.empty()) open.push_back(around);
    }
    while (!open.empty()) {
      const Json& schema = *open.back();
      open.pop_back();
      find_definition(schema, name, targets);
      for (const Json* child : subschemas(schema)) open.push_back(child);
    }
  }
  return targets.size() == 1 ? targets.begin()->second : nullptr;
}

int draft_of(Dialect dialect) {
  switch (dialect) {
    case Dialect::kDraft6: return 6;
    case Dialect::kDraft7: return 7;
    case Dialect::kDraft2019: return 2019;
    case Dialect::kDraft2020: return 2020;
    default: return 4;
  }
}

/// The draft of an official metaschema's URI.
std::optional<int> draft_of(std::string_view uri) {
  static const RE2 official(R"(json-schema\.org/draft[-/]0?(\d+)[-/])");
  int draft = 0;
  if (!RE2::PartialMatch(uri, official, &draft)) return std::nullopt;
  return std::set{4, 6, 7, 2019, 2020}.contains(draft) ? draft : 0;
}

void read_vocabularies(const Json& list, SchemaResource& resource) {
  static const RE2 official(
      R"(https://json-schema\.org/draft/20(?:19-09|20-12)/vocab/(?:core|applicator|unevaluated)"
      R"(|validation|meta-data|content|format(?:-annotation|-assertion)?))");
  resource.vocabularies = {"core"};
  for (const Json& is_required : list) {
    const std::string_view uri = is_required.key;
    if (RE2::FullMatch(uri, official)) {
      resource.vocabularies->insert(uri.substr(uri.rfind('/') + 1));
    } else if (is_required.is_true()) {
      resource.draft = 0;
    }
  }
}

}  // namespace

std::vector<const Json*> subschemas(const Json& schema) {
  static const std::set<std::string_view> with_names = {
      "$defs",     "definitions", "dependencies", "dependentSchemas", "patternProperties",
      "properties"};
  static const std::set<std::string_view> without_names = {"additionalItems",
                                                           "additionalProperties",
                                                           "allOf",
                                                           "anyOf",
                                                           "contains",
                                                           "contentSchema",
                                                           "else",
                                                           "if",
                                                           "items",
                                                           "not",
                                                           "oneOf",
                                                           "prefixItems",
                                                           "propertyNames",
                                                           "then",
                                                           "unevaluatedItems",
                                                           "unevaluatedProperties"};
  std::vector<const Json*> found;
  for (const Json& keyword : schema) {
    if (!with_names.contains(keyword.key) && !without_names.contains(keyword.key)) continue;
    if (keyword.is_array() || with_names.contains(keyword.key)) {
      for (const Json& child : keyword) found.push_back(&child);
    } else {
      found.push_back(&keyword);
    }
  }
  std::erase_if(found, [](const Json* child) { return !child->is_object(); });
  return found;
}

Registry::Registry(std::string_view schema, const SchemaOptions& options) {
  for (const auto& [uri, text] : options.resources) given_.try_emplace(before_fragment(uri), text);
  add_document(documents_.emplace_back(schema).root(), "",
               {.draft = draft_of(options.default_dialect),
                .is_openapi = options.default_dialect == Dialect::kOpenApi30});
}

const Json* Registry::parse(const std::string& uri) {
  const auto [entry, is_new] = parsed_.try_emplace(uri, nullptr);
  if (!is_new) return entry->second;
  const auto text = given_.contains(uri) ? given_.at(uri) : grammar::find_metaschema(uri);
  try {
    if (text) entry->second = &documents_.emplace_back(*text).root();
  } catch (const ConstraintError&) {
    return nullptr;  // A resource that is not JSON is as good as missing.
  }
  return entry->second;
}

void Registry::add_document(const Json& root, const std::string& uri,
                            const SchemaResource& referrer) {
  const SchemaResource defaults{
      .document_uri = uri, .draft = referrer.draft, .is_openapi = referrer.is_openapi};
  std::vector<std::pair<const Json*, SchemaResource*>> open{
      {&root, &add_resource(root, uri, defaults)}};
  while (!open.empty()) {
    const auto [schema, parent] = open.back();
    open.pop_back();
    SchemaResource& own = add_names(*schema, *parent);
    for (const Json* child : subschemas(*schema)) open.emplace_back(child, &own);
  }
}

SchemaResource& Registry::add_resource(const Json& root, const std::string& uri,
                                       const SchemaResource& parent) {
  SchemaResource& resource = by_root_[&root];
  resource = {&root,        parent.document_uri, uri,
              parent.draft, parent.is_openapi,   parent.vocabularies};
  by_uri_.try_emplace(uri, &resource);
  if (root.find("$schema") != nullptr) read_metaschema(resource);
  return resource;
}

void Registry::read_metaschema(SchemaResource& resource) {
  std::vector<const Json*> chain{resource.root};
  while (chain.size() <= given_.size() + 1 && chain.back() != nullptr) {
    const Json* name = chain.back()->find("$schema");
    if (name == nullptr) break;
    if (const std::optional<int> draft = draft_of(name->text)) {
      resource.draft = *draft;
      resource.is_openapi = false;
      break;
    }
    chain.push_back(parse(before_fragment(name->text)));
  }
  resource.vocabularies.reset();
  if (chain.size() < 2 || chain[1] == nullptr || resource.draft < 2019) return;
  if (const Json* list = chain[1]->find("$vocabulary")) read_vocabularies(*list, resource);
}

/// Returns the resource that `schema` belongs to.
SchemaResource& Registry::add_names(const Json& schema, SchemaResource& parent) {
  SchemaResource* own = &parent;
  const bool is_root = &schema == parent.root;
  const bool is_ignored = parent.draft < 2019 && schema.find("$ref") != nullptr && !is_root;
  const Json* id = schema.find(parent.draft == 4 ? "id" : "$id");
  if (id != nullptr && id->is_string() && !is_ignored) {
    const std::string uri = resolve_uri(parent.uri, id->text);
    if (is_root) {
      parent.uri = uri;
      by_uri_.try_emplace(uri, &parent);
    } else if (uri != parent.uri) {
      own = &add_resource(schema, uri, parent);
    }
    own->anchors.try_emplace(decoded_fragment(id->text), &schema);
  }
  for (const char* keyword : {"$anchor", "$dynamicAnchor"}) {
    const Json* anchor = own->draft >= 2019 ? schema.find(keyword) : nullptr;
    if (anchor != nullptr) own->anchors.try_emplace(std::string(anchor->text), &schema);
  }
  return *own;
}

const SchemaResource& Registry::resource_of(const Json& value) const {
  const Json* root = &value;
  while (!by_root_.contains(root)) root = root->parent;
  return by_root_.at(root);
}

const Json* Registry::resolve(const Json& reference) {
  if (const auto known = targets_.find(&reference); known != targets_.end()) return known->second;
  const SchemaResource* resource = &resource_of(reference);
  if (!before_fragment(reference.text).empty()) {
    const std::string uri = resolve_uri(resource->uri, reference.text);
    if (!by_uri_.contains(uri)) {
      const Json* root = parse(uri);
      if (root == nullptr) return nullptr;
      add_document(*root, uri, *resource);
    }
    resource = by_uri_.at(uri);
  }
  const std::string fragment = decoded_fragment(reference.text);
  if (fragment.empty() || fragment.starts_with('/')) {
    const Json* target = follow_pointer(resource->root, fragment);
    return targets_[&reference] =
               target != nullptr ? target : meant_target(reference, *resource->root, fragment);
  }
  const auto anchor = resource->anchors.find(fragment);
  return anchor == resource->anchors.end() ? nullptr : anchor->second;
}

}  // namespace maskwright::conformance
