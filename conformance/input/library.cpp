#include "conformance/input/library.h"

#include <algorithm>
#include <vector>

#include "conformance/input/yaml_to_json.h"
#include "grammar/schema/metaschemas.h"
#include "grammar/schema/uri.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

namespace fs = std::filesystem;

fs::path absolute_path(const fs::path& path) {
  std::error_code error;
  const fs::path resolved = fs::weakly_canonical(fs::absolute(path, error), error);
  return error ? path : resolved;
}

bool has_scheme(std::string_view uri) { return uri.find(':') < uri.find('/'); }

/// Empty if `location` is a URI of another kind.
fs::path path_beside(const fs::path& file, std::string_view location) {
  constexpr std::string_view kLocal = "file://";
  if (location.starts_with(kLocal)) location.remove_prefix(kLocal.size());
  if (has_scheme(location)) return {};
  return file.parent_path() / grammar::percent_decoded(location);
}

/// The value in `resource` that the fragment names.
const Json* follow(Document& document, const Json& resource, const std::string& fragment) {
  if (fragment.empty() || fragment.starts_with('/')) return follow_pointer(resource, fragment);
  return document.named(document.base_of(resource) + "#" + fragment);
}

/// A schema that was pasted into another document, such as a tool list or an OpenAPI document,
/// still points from its own root.
const Json* follow_locally(Document& document, const Json& resource, const Json& reference,
                           const std::string& fragment) {
  const Json* found = follow(document, resource, fragment);
  if (found != nullptr && (!fragment.empty() || is_schema(*found))) return found;
  found = nullptr;
  for (const Json* at = reference.parent; at != nullptr; at = at->parent) {
    const Json* outer = is_schema(*at) ? follow_pointer(*at, fragment) : nullptr;
    if (outer != nullptr) found = outer;
  }
  return found != nullptr ? found : follow_pointer(document.root(), fragment);
}

}  // namespace

Library::Library(std::span<const InputFile> inputs, std::span<const fs::path> resources) {
  for (const fs::path& path : resources) {
    by_absolute_path_.try_emplace(absolute_path(path), Entry{path, true});
  }
  for (const InputFile& input : inputs) {
    std::error_code ignored;  // A pipe cannot be read a second time.
    if (!fs::is_regular_file(input.path, ignored)) continue;
    if (is_lines_file(input.path) || is_grammar_file(input.path)) continue;
    by_absolute_path_.try_emplace(absolute_path(input.path), Entry{input.path});
  }
}

SharedDocument Library::load(Entry& entry) {
  if (entry.document) return *entry.document;
  try {
    return entry.document.emplace(
        std::make_shared<Document>(entry.path, parse_document(read_json_or_yaml(entry.path))));
  } catch (const Error&) {
    return entry.document.emplace();
  }
}

Target Library::resolve(const SharedDocument& from, const Json& reference,
                        const SchemaOptions& options) {
  const std::size_t mark = std::min(reference.text.find('#'), reference.text.size());
  const std::string location(reference.text.substr(0, mark));
  const std::string fragment =
      grammar::percent_decoded(reference.text.substr(std::min(mark + 1, reference.text.size())));
  const std::string uri = grammar::resolve_uri(from->base_of(reference), location);
  const Json* own = from->named(uri);
  if (location.empty()) {
    return {from, follow_locally(*from, own != nullptr ? *own : from->root(), reference, fragment)};
  }
  if (own != nullptr && !uri.empty()) return {from, follow(*from, *own, fragment)};
  Target target = find(*from, location, uri, options);
  if (target.document) target.json = follow(*target.document, *target.json, fragment);
  return target;
}

Target Library::find(const Document& from, const std::string& location, const std::string& uri,
                     const SchemaOptions& options) {
  const fs::path path = path_beside(from.file(), location);
  const auto entry = by_absolute_path_.find(absolute_path(path));
  const bool is_listed = entry != by_absolute_path_.end();
  const bool is_given = options.resources.contains(uri) || options.resources.contains(uri + "#") ||
                        grammar::find_metaschema(uri);
  if (is_given && !(is_listed && entry->second.is_resource)) {
    return from.is_standalone() || has_scheme(uri) ? Target() : find_given(uri, options);
  }

  const SharedDocument sibling = is_listed ? load(entry->second) : nullptr;
  if (sibling && (!has_scheme(uri) || sibling->named(uri) == &sibling->root())) {
    return {sibling, &sibling->root()};
  }
  Target by_id = find_by_id(from, uri);
  if (by_id.document) return by_id;
  if (sibling) return {sibling, &sibling->root()};
  std::error_code ignored;
  const std::string name = path.lexically_normal();
  if (is_listed) return {.advice = name + " cannot be read as one JSON or YAML document"};
  if (!fs::is_regular_file(path, ignored)) return by_id;
  return {.advice = name + " is not among the arguments; add it, its folder or --resource " + name};
}

/// A resource's base is its own URI, from which the compiler would not find a bare name.
Target Library::find_given(const std::string& name, const SchemaOptions& options) {
  const auto given = options.resources.find(name);
  if (given == options.resources.end()) return {};
  SharedDocument& document = by_given_text_[given->second];
  try {
    if (!document) document = std::make_shared<Document>(name, parse_document(given->second));
  } catch (const ConstraintError& error) {
    return {.advice = "the resource " + name + " cannot be read: " + error.reason()};
  }
  return {document, &document->root()};
}

/// Versions of a schema often share an `$id`, so the one that is nearest on the disk is meant.
Target Library::find_by_id(const Document& from, const std::string& uri) {
  if (uri.empty()) return {};
  std::vector<Target> nearest;
  std::ptrdiff_t most_shared = 0;
  for (auto& [path, entry] : by_absolute_path_) {
    const SharedDocument document = load(entry);
    const Json* json = document ? document->named(uri) : nullptr;
    if (json == nullptr) continue;
    const fs::path own = absolute_path(from.file());
    const auto shared = std::distance(path.begin(), std::ranges::mismatch(path, own).in1);
    if (shared > most_shared) nearest.clear();
    if (shared >= most_shared) nearest.push_back({document, json});
    most_shared = std::max(most_shared, shared);
  }
  if (nearest.size() <= 1) return nearest.empty() ? Target() : nearest.front();
  return {.advice = nearest[0].document->file().string() + " and " +
                    nearest[1].document->file().string() +
                    " both have this $id; choose one with --resource"};
}

}  // namespace maskwright::conformance
