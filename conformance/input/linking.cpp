// The compiler knows nothing of files, and reads a schema as if it had no place. So each reference
// that leaves the schema's own text is written again as an absolute URI. In api/pets.yaml,
//
//   {"$ref": "../common.json#/$defs/id"}  becomes  {"$ref": "file:common.json#/$defs/id"}
//   {"$ref": "#/components/schemas/Tag"}  becomes  {"$ref": "file:api/pets.yaml#/components/..."}
//
// and each document that is named becomes a resource. A resource holds only the parts that the
// schema reaches, each at its own pointer, so errors name the place in the file, and a schema in a
// large OpenAPI document costs only as much as it uses.
//
// Invariant: whatever a reached reference points at is in a resource. If a reference leads to
// nothing here, or the document has dynamic anchors, the whole document is kept, and the compiler
// decides. Cost: one visit to each reached schema.
#include "conformance/input/linking.h"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <optional>
#include <unordered_set>
#include <utility>

#include "conformance/input/openapi.h"
#include "conformance/validator/registry.h"
#include "grammar/json/text.h"
#include "maskwright/error.h"

namespace maskwright::conformance {
namespace {

using grammar::json_string;
using Values = std::unordered_set<const Json*>;

/// Writes values of one document, with its replacements. The parser bounds the recursion.
class Writer {
 public:
  explicit Writer(const Document& document) : document_(document) {}

  std::string whole(const Json& json) && {
    write(json, true);
    return std::move(out_);
  }

  std::string only(const std::vector<const Json*>& parts) && {
    parts_.insert(parts.begin(), parts.end());
    for (const Json* at : parts) {
      while (at != nullptr && on_the_way_.insert(at).second) at = at->parent;
    }
    write(document_.root(), false);
    return std::move(out_);
  }

 private:
  void write(const Json& json, bool is_in_part) {
    if (json.size == 0) {
      const auto found = document_.replacements.find(&json);
      out_ += found == document_.replacements.end() ? grammar::json_text(json) : found->second;
      return;
    }
    is_in_part = is_in_part || parts_.contains(&json);
    out_ += json.is_array() ? '[' : '{';
    const std::size_t start = out_.size();
    for (const Json& child : json) {
      const bool is_kept = is_in_part || on_the_way_.contains(&child) || sets_the_context(child);
      if (!is_kept && json.is_object()) continue;
      if (out_.size() > start) out_ += ", ";
      if (json.is_object()) out_.append(json_string(child.key)).append(": ");
      if (is_kept) {
        write(child, is_in_part);
      } else {
        out_ += "true";  // Later items keep their places.
      }
    }
    out_ += json.is_array() ? ']' : '}';
  }

  static bool sets_the_context(const Json& member) {
    return member.is_string() &&
           (member.key == "$schema" || member.key == "$id" || member.key == "id");
  }

  const Document& document_;
  Values parts_;
  Values on_the_way_;
  std::string out_;
};

/// A resource without a `$schema` is read in its referrer's dialect, but an OpenAPI document has a
/// dialect of its own. That of 3.0 has no `$schema`: it is draft 4, once `nullable` is spelled out.
std::string draft_for(const Json& api, std::optional<Dialect> referrer) {
  const std::optional<Dialect> dialect = openapi_dialect(api);
  const Json* named = api.find("jsonSchemaDialect");
  if (named != nullptr && named->text.find("json-schema.org/") != std::string_view::npos) {
    return std::string(named->text);
  }
  if (!dialect || dialect == referrer) return "";
  return dialect == Dialect::kDraft2020 ? "https://json-schema.org/draft/2020-12/schema"
                                        : "http://json-schema.org/draft-04/schema#";
}

void spell_out_nullable(Document& document, const Json& schema) {
  const Json* nullable = schema.find("nullable");
  const Json* type = schema.find("type");
  if (nullable == nullptr || !nullable->is_true() || type == nullptr || !type->is_string()) return;
  if (type->text != "null" && openapi_dialect(document.root()) == Dialect::kOpenApi30) {
    document.replacements[type] = "[" + json_string(type->text) + R"(, "null"])";
  }
}

/// The nearest `$schema` around a schema, or an OpenAPI document's default for it. Else null.
const Json* inherited_draft(const Json& schema) {
  for (const Json* at = schema.parent; at != nullptr; at = at->parent) {
    for (const char* key : {"$schema", "jsonSchemaDialect"}) {
      const Json* draft = at->find(key);
      if (draft != nullptr && draft->is_string()) return draft;
    }
  }
  return nullptr;
}

std::string with_draft(std::string schema, std::string_view draft) {
  if (draft.empty() || !schema.starts_with("{\"")) return schema;
  return schema.insert(1, R"("$schema": )" + json_string(draft) + ", ");
}

class Linker {
 public:
  Linker(Library& library, const SchemaOptions& options) : library_(library), options_(options) {}

  LinkedSchema link(const SharedDocument& document, const Json& schema) && {
    schema_ = &schema;
    open_.emplace_back(document, &schema);
    const bool is_by_reference = !document->is_standalone() && document->is_dynamic();
    if (is_by_reference) keep({document, &schema});
    while (!open_.empty()) {
      const auto [holder, json] = std::move(open_.back());
      open_.pop_back();
      if (!visited_.insert(json).second) continue;
      if (holder != document) spell_out_nullable(*holder, *json);
      for (const char* keyword : {"$ref", "$dynamicRef"}) {
        const Json* reference = json->find(keyword);
        if (reference != nullptr && reference->is_string()) follow(holder, *reference);
      }
      for (const Json* child : subschemas(*json)) open_.emplace_back(holder, child);
    }
    linked_.text = is_by_reference ? R"({"$ref": )" + json_string(document->uri(schema)) + "}"
                                   : Writer(*document).whole(schema);
    const bool has_draft = schema.find("$schema") != nullptr;
    const Json* inherited = has_draft ? nullptr : inherited_draft(schema);
    if (inherited != nullptr) linked_.text = with_draft(std::move(linked_.text), inherited->text);
    std::optional<Dialect> dialect;
    if (!has_draft && inherited == nullptr) dialect = options_.default_dialect;
    for (auto& [uri, excerpt] : excerpts_) {
      excerpt.draft = draft_for(excerpt.document->root(), dialect);
      linked_.excerpts.push_back(std::move(excerpt));
    }
    return std::move(linked_);
  }

 private:
  void follow(const SharedDocument& from, const Json& reference) {
    const Target target = library_.resolve(from, reference, options_);
    if (!target.advice.empty()) {
      linked_.advice.push_back({place_of(*from, reference), target.advice});
    }
    if (!target.document) return;
    if (target.document->is_standalone()) {
      if (target.json != nullptr) open_.emplace_back(target.document, target.json);
      return;
    }
    const std::string_view fragment =
        reference.text.substr(std::min(reference.text.find('#'), reference.text.size()));
    const bool is_dynamic = reference.key == "$dynamicRef" && !fragment.starts_with("#/");
    if (target.json != nullptr && !is_dynamic) {
      from->replacements[&reference] = json_string(target.document->uri(*target.json));
    } else if (target.document != from || from->base_of(reference).empty()) {
      from->replacements[&reference] = json_string(target.document->uri().append(fragment));
    }
    keep(target);
  }

  void keep(const Target& target) {
    // A file that is being read is parsed again if another refers to it, and one copy will do.
    Excerpt& excerpt =
        excerpts_.try_emplace(target.document->uri(), Excerpt{target.document}).first->second;
    const SharedDocument& document = excerpt.document;
    const auto add = [&](const Json* part) {
      if (!kept_.insert(part).second) return;
      excerpt.parts.push_back(part);
      open_.emplace_back(document, part);
    };
    const Json* json = target.json == nullptr || document == target.document
                           ? target.json
                           : follow_pointer(document->root(), target.json->pointer());
    if (json != nullptr) add(json);
    if (json == nullptr || document->is_dynamic()) add(&document->root());
  }

  /// As the compiler would name it.
  std::string place_of(const Document& document, const Json& json) const {
    return is_within(json, *schema_) ? json.pointer().substr(schema_->pointer().size())
                                     : document.uri(json);
  }

  Library& library_;
  const SchemaOptions& options_;
  const Json* schema_ = nullptr;
  std::vector<std::pair<SharedDocument, const Json*>> open_;
  Values visited_;
  Values kept_;
  std::map<std::string, Excerpt> excerpts_;
  LinkedSchema linked_;
};

}  // namespace

std::string Excerpt::text() const { return with_draft(Writer(*document).only(parts), draft); }

LinkedSchema link_part(Library& library, const SharedDocument& document, const Json& schema,
                       const SchemaOptions& options) {
  return Linker(library, options).link(document, schema);
}

LinkedSchema link_text(Library& library, const std::filesystem::path& file, std::string text,
                       const SchemaOptions& options) {
  static const RE2 outward_reference(R"re("\$(?:ref|dynamicRef)"\s*:\s*"[^#])re", RE2::Latin1);
  if (!RE2::PartialMatch(text, outward_reference)) return {std::move(text)};
  SharedDocument document;
  try {
    document = std::make_shared<Document>(file, parse_document(text), true);
  } catch (const ConstraintError&) {
    return {std::move(text)};  // The compiler says what is wrong with it.
  }
  LinkedSchema linked = Linker(library, options).link(document, document->root());
  if (linked.excerpts.empty()) linked.text = std::move(text);
  return linked;
}

}  // namespace maskwright::conformance
