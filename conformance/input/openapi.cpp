// The search enters only the members that the specification fills with further objects. So a
// `schema` key inside an example or an extension is never taken for a schema.
#include "conformance/input/openapi.h"

#include <algorithm>
#include <cstdint>
#include <map>
#include <set>
#include <utility>

#include "grammar/schema/wrappers.h"

namespace maskwright::conformance {
namespace {

enum class Holds : std::uint8_t {
  kSchema,
  kSchemas,    ///< By name.
  kObject,     ///< Such as an operation, a response or a media type.
  kObjects,    ///< By name, or in a list.
  kCallbacks,  ///< By name, each of which holds kObjects.
};

const std::map<std::string_view, Holds> kMembers = {
    {"schema", Holds::kSchema},       {"itemSchema", Holds::kSchema},
    {"schemas", Holds::kSchemas},     {"definitions", Holds::kSchemas},
    {"components", Holds::kObject},   {"requestBody", Holds::kObject},
    {"get", Holds::kObject},          {"put", Holds::kObject},
    {"post", Holds::kObject},         {"delete", Holds::kObject},
    {"options", Holds::kObject},      {"head", Holds::kObject},
    {"patch", Holds::kObject},        {"trace", Holds::kObject},
    {"query", Holds::kObject},        {"itemEncoding", Holds::kObject},
    {"paths", Holds::kObjects},       {"webhooks", Holds::kObjects},
    {"pathItems", Holds::kObjects},   {"additionalOperations", Holds::kObjects},
    {"parameters", Holds::kObjects},  {"requestBodies", Holds::kObjects},
    {"responses", Holds::kObjects},   {"headers", Holds::kObjects},
    {"content", Holds::kObjects},     {"mediaTypes", Holds::kObjects},
    {"encoding", Holds::kObjects},    {"prefixEncoding", Holds::kObjects},
    {"callbacks", Holds::kCallbacks},
};

std::string_view text_of(const Json& object, std::string_view key) {
  const Json* member = object.find(key);
  return member == nullptr ? "" : member->text;
}

/// Among headers and components, such a name is an ordinary one.
bool is_extension(const Json& member) {
  const Json& map = *member.parent;
  const bool is_component = map.parent != nullptr && map.parent->key == "components";
  return member.key.starts_with("x-") && !is_component &&
         (map.key == "paths" || map.key == "responses");
}

class Search {
 public:
  Search(Library& library, const SchemaOptions& options) : library_(library), options_(options) {}

  OpenApiSchemas run(const SharedDocument& document, const Json& api) && {
    found_.dialect = openapi_dialect(api).value_or(options_.default_dialect);
    for (open_.push_back({document, &api, Holds::kObject}); !open_.empty();) {
      const Step step = std::move(open_.back());
      open_.pop_back();
      if (!visited_.emplace(step.document->uri(*step.json)).second) continue;
      const auto earlier = std::ssize(open_);
      visit(step);
      std::reverse(open_.begin() + earlier, open_.end());
    }
    return std::move(found_);
  }

 private:
  struct Step {
    SharedDocument document;
    const Json* json;
    Holds holds;
  };

  void visit(const Step& step) {
    if (step.holds == Holds::kSchema) {
      add_schema(step);
      return;
    }
    if (step.json->is_string() || step.json->is_number() || step.json->is_boolean()) {
      found_.places.push_back({step.document, step.json, "expected an object"});
    }
    for (const Json& member : *step.json) {
      if (member.key == "$ref" && member.is_string()) {
        follow(step, member);
      } else if (step.holds == Holds::kObject) {
        const auto known = kMembers.find(member.key);
        if (known != kMembers.end()) open_.push_back({step.document, &member, known->second});
      } else if (!is_extension(member)) {
        const Holds inner = step.holds == Holds::kSchemas     ? Holds::kSchema
                            : step.holds == Holds::kCallbacks ? Holds::kObjects
                                                              : Holds::kObject;
        // Beside a reference there may be a summary and a description.
        if (member.is_string() && step.json->find("$ref") != nullptr) continue;
        open_.push_back({step.document, &member, inner});
      }
    }
  }

  void add_schema(const Step& step) {
    if (found_.dialect == Dialect::kDraft4 && text_of(*step.json, "type") == "file") {
      skip(step.document, *step.json, "Swagger's type 'file' is not JSON");
    } else {
      found_.places.push_back({step.document, step.json});
    }
  }

  void follow(const Step& step, const Json& reference) {
    const Target target = library_.resolve(step.document, reference, options_);
    const std::string quoted = "'" + std::string(reference.text) + "'";
    if (!target.document) {
      skip(step.document, reference,
           target.advice.empty() ? quoted + " is none of the files, and nothing is downloaded"
                                 : target.advice);
      return;
    }
    const std::filesystem::path& file = target.document->file();
    if (target.document != step.document && std::ranges::count(found_.other_files, file) == 0) {
      found_.other_files.push_back(file);
    }
    if (target.json == nullptr) {
      found_.places.push_back({step.document, &reference, quoted + " points at nothing"});
    } else {
      open_.push_back({target.document, target.json, step.holds});
    }
  }

  void skip(const SharedDocument& document, const Json& json, std::string reason) {
    found_.skipped.push_back({document->file().string() + "#" + json.pointer(), std::move(reason)});
  }

  Library& library_;
  const SchemaOptions& options_;
  std::vector<Step> open_;
  std::set<std::string> visited_;
  OpenApiSchemas found_;
};

}  // namespace

bool is_openapi(const Json& json) {
  if (grammar::constrains(json)) return false;
  if (!text_of(json, "openapi").empty() || !text_of(json, "swagger").empty()) return true;
  const Json* components = json.find("components");
  return components != nullptr && components->find("schemas") != nullptr;
}

std::optional<Dialect> openapi_dialect(const Json& api) {
  if (!text_of(api, "swagger").empty()) return Dialect::kDraft4;
  const std::string_view version = text_of(api, "openapi");
  if (version.empty()) return std::nullopt;
  return version == "3" || version.starts_with("3.0") ? Dialect::kOpenApi30 : Dialect::kDraft2020;
}

OpenApiSchemas find_schemas(Library& library, const SharedDocument& document, const Json& api,
                            const SchemaOptions& options) {
  return Search(library, options).run(document, api);
}

}  // namespace maskwright::conformance
