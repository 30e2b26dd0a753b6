// A JSON Schema as a short list that a model can read.
#pragma once

#include <string>
#include <string_view>

namespace maskwright::server {

struct Outline {
  std::string root;    ///< What the schema says about the whole document. May be empty.
  std::string fields;  ///< For each, a newline and an indented line. May be empty.
};

/// Throws ConstraintError if `schema` is not JSON, or is too intricate to outline.
Outline outline(std::string_view schema);

}  // namespace maskwright::server
