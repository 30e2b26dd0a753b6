// Parses the lines of JSON Lines with simdjson.
#pragma once

#include <memory>
#include <string_view>

#include "grammar/json/document.h"

namespace maskwright::grammar {

/// The root of a tree, which owns all of it.
using JsonTree = std::shared_ptr<const Json>;

/// The tree of a JsonDocument. Throws as that does.
JsonTree parse_document(std::string_view text);

/// Gives the same tree and the same errors as parse_document(), and is faster for an object.
JsonTree parse_line(std::string_view line);

}  // namespace maskwright::grammar
