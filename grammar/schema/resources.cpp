#include "grammar/schema/resources.h"

#include <algorithm>
#include <array>
#include <optional>
#include <span>
#include <utility>

#include "grammar/base/limits.h"
#include "grammar/schema/metaschemas.h"
#include "grammar/schema/repairs.h"
#include "grammar/schema/uri.h"
#include "grammar/schema/wrappers.h"

namespace maskwright::grammar {
namespace {

using namespace std::string_view_literals;

constexpr std::array kHoldSchemasByName = {"properties"sv,   "patternProperties"sv,
                                           "definitions"sv,  "$defs"sv,
                                           "dependencies"sv, "dependentSchemas"sv};
constexpr std::array kHoldSchemas = {"items"sv,
                                     "additionalProperties"sv,
                                     "allOf"sv,
                                     "anyOf"sv,
                                     "oneOf"sv,
                                     "not"sv,
                                     "if"sv,
                                     "then"sv,
                                     "else"sv,
                                     "prefixItems"sv,
                                     "additionalItems"sv,
                                     "contains"sv,
                                     "propertyNames"sv,
                                     "unevaluatedItems"sv,
                                     "unevaluatedProperties"sv,
                                     "contentSchema"sv};

constexpr auto kDialectNames = std::to_array<std::pair<std::string_view, Dialect>>({
    {"json-schema.org/draft-04/", Dialect::kDraft4},
    {"json-schema.org/draft-06/", Dialect::kDraft6},
    {"json-schema.org/draft-07/", Dialect::kDraft7},
    {"json-schema.org/draft/2019-09/", Dialect::kDraft2019},
    {"json-schema.org/draft/2020-12/", Dialect::kDraft2020},
});

std::optional<Dialect> draft_named(std::string_view metaschema) {
  for (const auto& [uri, dialect] : kDialectNames) {
    if (metaschema.find(uri) != std::string_view::npos) return dialect;
  }
  return std::nullopt;
}

bool is_among(std::span<const std::string_view> names, std::string_view name) {
  return std::ranges::find(names, name) != names.end();
}

/// What is before the '#', and what is after it.
std::pair<std::string_view, std::string_view> split_fragment(std::string_view uri) {
  const std::size_t mark = uri.find('#');
  if (mark == std::string_view::npos) return {uri, {}};
  return {uri.substr(0, mark), uri.substr(mark + 1)};
}

std::string unescaped_key(std::string_view token) {
  std::string key;
  for (std::size_t i = 0; i < token.size(); ++i) {
    const bool is_escape = token.substr(i, 2) == "~0" || token.substr(i, 2) == "~1";
    if (is_escape) ++i;
    key += is_escape ? "~/"[token[i] - '0'] : token[i];
  }
  return key;
}

const Json& document_root(const Json& value) {
  const Json* root = &value;
  while (root->parent != nullptr) root = root->parent;
  return *root;
}

}  // namespace

bool holds_schemas_by_name(std::string_view keyword) {
  return is_among(kHoldSchemasByName, keyword);
}

void add_subschemas(const Json& schema, std::vector<const Json*>& found) {
  for (const Json& keyword : schema) {
    if (keyword.size == 0) continue;
    const bool by_name = holds_schemas_by_name(keyword.key);
    if (!by_name && !is_among(kHoldSchemas, keyword.key)) continue;
    if (by_name || keyword.is_array()) {
      for (const Json& member : keyword) found.push_back(&member);
    } else {
      found.push_back(&keyword);
    }
  }
}

Resources::Resources(std::string_view schema, const SchemaOptions& options) : options_(options) {
  if (const Json& given = parse(schema, ""); is_wrapper(given)) {
    documents_.front().json = JsonDocument(unwrap(given).schema);
  }
  load(schema, "", options.default_dialect);
}

const Json& Resources::parse(std::string_view text, const std::string& uri) {
  for (const Document& document : documents_) {
    if (document.uri == uri) return document.json.root();
  }
  try {
    documents_.push_back({JsonDocument(text), uri});
  } catch (const ConstraintError& error) {
    throw ConstraintError(error.code(), uri.empty() ? "" : uri + "#", error.reason());
  }
  return documents_.back().json.root();
}

const Resource& Resources::load(std::string_view text, const std::string& uri, Dialect dialect) {
  const Json& root = parse(text, uri);
  Resource& resource = add_resource(root, uri, dialect, {});
  index(root, resource);
  return resource;
}

/// `dialect` and `vocabularies` hold unless the resource has a `$schema`.
Resource& Resources::add_resource(const Json& root, const std::string& uri, Dialect dialect,
                                  Vocabularies vocabularies) {
  limits::kResources.check(resources_.size() + 1);
  Resource& resource = resources_.emplace_back(Resource{&root, uri, dialect, vocabularies});
  by_root_[&root] = &resource;
  by_uri_.try_emplace(uri, &resource);
  follow_metaschema(resource);
  return resource;
}

/// Follows `$schema` through custom metaschemas to a draft. Only the first sets the vocabularies.
void Resources::follow_metaschema(Resource& resource) {
  const Json* name = find_keyword(*resource.root, "$schema");
  if (name != nullptr) resource.vocabularies = {};
  const Json* vocabularies = nullptr;
  // A longer chain is a cycle.
  for (std::size_t hops = 0; name != nullptr && hops <= options_.resources.size(); ++hops) {
    if (const std::optional<Dialect> draft = draft_named(name->text)) {
      resource.dialect = *draft;
      break;
    }
    if (name->text.find("json-schema.org/draft-0") != std::string_view::npos) {
      fail(ErrorCode::kUnsupported, *name, "the drafts supported are 4, 6, 7, 2019-09 and 2020-12");
    }
    const std::string uri(split_fragment(name->text).first);
    const std::string* text = given(uri);
    if (text == nullptr) break;
    const Json& metaschema = parse(*text, uri);
    if (hops == 0) vocabularies = metaschema.find("$vocabulary");
    name = metaschema.find("$schema");
  }
  if (vocabularies != nullptr && !is_before(resource.dialect, Dialect::kDraft2019)) {
    resource.vocabularies = vocabularies_of(*vocabularies);
  }
}

Vocabularies Resources::vocabularies_of(const Json& list) const {
  if (!list.is_object()) fail(ErrorCode::kInvalid, list, "expected an object");
  Vocabularies vocabularies = Vocabularies::only_core();
  for (const Json& required : list) {
    if (!vocabularies.add(required.key) && required.is_true()) {
      fail(ErrorCode::kUnsupported, required, "the metaschema requires an unknown vocabulary");
    }
  }
  return vocabularies;
}

void Resources::index(const Json& document_root, Resource& resource) {
  std::vector<std::pair<const Json*, Resource*>> open{{&document_root, &resource}};
  const bool is_main = &document_root == &root();
  std::vector<const Json*> children;
  while (!open.empty()) {
    const auto [schema, parent] = open.back();
    open.pop_back();
    if (!schema->is_object()) continue;
    Resource* own = &identify(*schema, *parent);
    children.clear();
    add_subschemas(*schema, children);
    for (const Json* child : children) {
      open.emplace_back(child, own);
      const Json& holder = *child->parent;
      if (is_main && child->index == 0 && &holder != schema &&
          (holder.key == "$defs" || holder.key == "definitions"))
        definitions_.push_back(&holder);
    }
  }
}

/// Records the names that `schema` gives itself, and returns the resource that it belongs to.
Resource& Resources::identify(const Json& schema, Resource& parent) {
  const auto may_name = [](const Json& keyword) {
    return keyword.key == "id" || keyword.key.starts_with('$');
  };
  bool has_names = false;
  for (const Json& keyword : schema) has_names = has_names || may_name(keyword);
  if (!has_names) return parent;

  Resource* own = &parent;
  const Json* id = schema.find(is_before(parent.dialect, Dialect::kDraft6) ? "id" : "$id");
  const bool is_hidden = is_before(parent.dialect, Dialect::kDraft2019) &&
                         find_keyword(schema, "$ref") != nullptr && schema.parent != nullptr;
  if (id != nullptr && id->is_string() && !is_hidden) {
    const auto [location, anchor] = split_fragment(id->text);
    const std::string uri = absolute(parent, location, *id);
    if (&schema == parent.root) {
      parent.uri = uri;
      by_uri_.try_emplace(uri, &parent);
    } else if (uri != parent.uri) {
      own = &add_resource(schema, uri, parent.dialect, parent.vocabularies);
    }
    if (!anchor.empty()) own->anchors.try_emplace(percent_decoded(anchor), &schema);
  }
  if (is_before(own->dialect, Dialect::kDraft2019)) return *own;
  for (const Json& keyword : schema) {
    const bool is_dynamic = keyword.key == "$dynamicAnchor" && keyword.is_string();
    if (is_dynamic || keyword.key == "$anchor")
      own->anchors.try_emplace(std::string(keyword.text), &schema);
    if (is_dynamic ||
        (keyword.key == "$recursiveAnchor" && keyword.is_true() && &schema == own->root)) {
      own->dynamic_anchors.try_emplace(keyword.text, &schema);
    }
  }
  return *own;
}

const Resource& Resources::resource_of(const Json& value) const {
  if (resources_.size() == 1) return resources_.front();
  const Json* root = &value;
  while (!by_root_.contains(root)) root = root->parent;
  return *by_root_.at(root);
}

const Resource* Resources::find(const std::string& uri, Dialect dialect) {
  if (const auto known = by_uri_.find(uri); known != by_uri_.end()) return known->second;
  if (const std::string* text = given(uri)) return &load(*text, uri, dialect);
  if (const auto metaschema = find_metaschema(uri)) return &load(*metaschema, uri, dialect);
  return nullptr;
}

const std::string* Resources::given(const std::string& uri) const {
  auto entry = options_.resources.find(uri);
  if (entry == options_.resources.end()) entry = options_.resources.find(uri + "#");
  return entry == options_.resources.end() ? nullptr : &entry->second;
}

Resources::Resolved Resources::resolve(const Json& reference) {
  if (!reference.is_string()) fail(ErrorCode::kInvalid, reference, "a reference must be a string");
  const Resource& base = resource_of(reference);
  const auto [location, encoded_fragment] = split_fragment(reference.text);
  const Resource* resource =
      location.empty() ? &base : find(absolute(base, location, reference), base.dialect);
  if (resource == nullptr) {
    fail(ErrorCode::kInvalid, reference,
         "'" + resolve_uri(base.uri, location) +
             "' is not among the resources, and nothing is downloaded");
  }
  std::string fragment = percent_decoded(encoded_fragment);
  const Json* target = nullptr;
  if (fragment.empty() || fragment.starts_with('/')) {
    target = follow(*resource->root, fragment);
    // Authors often give subschemas ids as mere labels, and still point from the document's root.
    if (target == nullptr && location.empty()) target = follow(document_root(reference), fragment);
  } else if (const auto anchor = resource->anchors.find(fragment);
             anchor != resource->anchors.end()) {
    target = anchor->second;
  } else {
    fail(ErrorCode::kInvalid, reference, "'" + std::string(reference.text) + "' points at nothing");
  }
  return {target, resource->root, std::move(fragment)};
}

/// Every URI repeats its base, so without a limit a long `$id` would be copied for each subschema.
std::string Resources::absolute(const Resource& base, std::string_view location,
                                const Json& at) const {
  try {
    limits::kUriBytes.check(location.size());
    std::string uri = resolve_uri(base.uri, location);
    limits::kUriBytes.check(uri.size());
    return uri;
  } catch (const ConstraintError& error) {
    fail(error.code(), at, error.reason());
  }
}

const Json* Resources::follow(const Json& from, std::string_view pointer) {
  const Json* at = &from;
  while (at != nullptr && !pointer.empty()) {
    const std::string_view token = pointer.substr(1, pointer.find('/', 1) - 1);
    pointer.remove_prefix(token.size() + 1);
    at = child(*at, token);
  }
  return at;
}

const Json* Resources::child(const Json& parent, std::string_view token) {
  constexpr std::uint32_t kWorthAnIndex = 32;
  const std::string key = unescaped_key(token);
  if (!parent.is_array() && parent.size < kWorthAnIndex) return parent.find(key);
  auto& members = indexes_[&parent];
  if (members.empty()) {
    for (const Json& member : parent)
      members[parent.is_array() ? std::to_string(member.index) : std::string(member.key)] = &member;
  }
  const auto member = members.find(key);
  return member == members.end() ? nullptr : member->second;
}

std::string Resources::pointer(const Json& value) const {
  const Json& root = document_root(value);
  for (const Document& document : documents_) {
    if (&document.json.root() == &root && !document.uri.empty())
      return document.uri + "#" + value.pointer();
  }
  return value.pointer();
}

void Resources::fail(ErrorCode code, const Json& at, const std::string& reason) const {
  throw ConstraintError(code, pointer(at), reason);
}

}  // namespace maskwright::grammar
