// A JSON Schema as a short sketch of the document, for a model to read.
#pragma once

#include <string>
#include <string_view>

namespace maskwright::server {

struct Outline {
  std::string description;  ///< Of the whole document. May be empty.
  std::string form;         ///< Much like a TypeScript type. Empty if the schema gives no form.
};

/// Throws ConstraintError if `schema` is not JSON, or is too intricate to outline.
Outline outline(std::string_view schema);

}  // namespace maskwright::server
