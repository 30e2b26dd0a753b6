// The files of one run that a `$ref` may name, and what a reference points at among them.
#pragma once

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "conformance/input/document.h"
#include "conformance/input/paths.h"
#include "maskwright/schema_options.h"

namespace maskwright::conformance {

using SharedDocument = std::shared_ptr<Document>;

struct Target {
  SharedDocument document;     ///< Null if the reference is to none of the files.
  const Json* json = nullptr;  ///< Null if its fragment leads to nothing there.
  std::string advice;          ///< Without a document: how to supply it, if that is known.
};

/// It reads only the files that it was given, each when it is first needed.
class Library {
 public:
  /// `resources` are files that are there only to be referred to.
  Library(std::span<const InputFile> inputs, std::span<const std::filesystem::path> resources);

  /// `reference` is a string in `from`. The resources in `options` are left to the compiler, and
  /// win over an input of the same name.
  Target resolve(const SharedDocument& from, const Json& reference, const SchemaOptions& options);

 private:
  struct Entry {
    std::filesystem::path path;
    bool is_resource = false;
    std::optional<SharedDocument> document;  ///< Null if it cannot be read.
  };

  static SharedDocument load(Entry& entry);
  /// These give the root of the schema that the URI names.
  Target find(const Document& from, const std::string& location, const std::string& uri,
              const SchemaOptions& options);
  Target find_given(const std::string& name, const SchemaOptions& options);
  Target find_by_id(const Document& from, const std::string& uri);

  std::map<std::filesystem::path, Entry> by_absolute_path_;
  std::map<std::string, SharedDocument> by_given_text_;
};

}  // namespace maskwright::conformance
