// Makes a schema in a file into what the compiler takes: a text, and resources by URI.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "conformance/input/library.h"
#include "maskwright/warning.h"

namespace maskwright::conformance {

/// The parts of a document that one schema reaches.
struct Excerpt {
  SharedDocument document;
  std::vector<const Json*> parts;
  std::string draft;  ///< The `$schema` to give it, if the referrer's would be wrong.

  /// The document as JSON without the rest. Each part keeps its pointer.
  std::string text() const;
};

struct LinkedSchema {
  std::string text;
  std::vector<Excerpt> excerpts;  ///< Each is the resource at its document's URI.
  std::vector<Warning> advice;    ///< On references to files that the run does not have.
};

/// For `schema`, which lies in `document`. Its references start from the document's root.
LinkedSchema link_part(Library& library, const SharedDocument& document, const Json& schema,
                       const SchemaOptions& options);

/// For a schema that is a document by itself, and was found in `file`. Text that refers to no
/// other file comes back as it is.
LinkedSchema link_text(Library& library, const std::filesystem::path& file, std::string text,
                       const SchemaOptions& options);

}  // namespace maskwright::conformance
