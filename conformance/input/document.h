// One parsed file, or one line of it, with the names by which a `$ref` can reach into it.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "grammar/json/fast_parser.h"

namespace maskwright::conformance {

using grammar::Json;
using grammar::JsonTree;
using grammar::parse_document;
using grammar::parse_line;

/// Null if `pointer` leads to nothing.
const Json* follow_pointer(const Json& from, std::string_view pointer);

/// Whether `json` is `container`, or anywhere inside it.
bool is_within(const Json& json, const Json& container);

/// Whether `json` has `$defs` or `definitions`.
bool has_definitions(const Json& json);

/// Whether `json` has a keyword that only a schema would have.
bool is_schema(const Json& json);

class Document {
 public:
  /// A standalone document is a schema that goes to the compiler whole, and not as a resource.
  Document(std::filesystem::path file, JsonTree tree, bool is_standalone = false);

  const std::filesystem::path& file() const { return file_; }
  const Json& root() const { return *tree_; }
  bool is_standalone() const { return is_standalone_; }
  /// Such as "file:api/pet.yaml". It has a scheme, so that it means the same under any `$id`.
  std::string uri() const;
  /// The same, with the pointer of `json` as its fragment.
  std::string uri(const Json& json) const;

  /// What the `$id`s around `json` make its base URI. Empty if there are none.
  std::string base_of(const Json& json) const;
  /// The schema with this `$id`, or with this base and anchor as "BASE#ANCHOR". Null if none is.
  const Json* named(const std::string& uri);
  /// Whether it has dynamic anchors, which make a reference depend on the way that led to it.
  bool is_dynamic();

  /// The JSON to write in place of some strings, such as references. Linking fills it.
  std::unordered_map<const Json*, std::string> replacements;

 private:
  void index();

  std::filesystem::path file_;
  JsonTree tree_;
  bool is_standalone_;
  std::string_view id_keyword_;
  bool is_indexed_ = false;
  bool is_dynamic_ = false;
  std::map<std::string, const Json*> by_name_;
};

}  // namespace maskwright::conformance
