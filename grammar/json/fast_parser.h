// Parses large inputs with simdjson: the lines of JSON Lines, and tokenizer files.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "grammar/json/document.h"

namespace maskwright::grammar {

/// The root of a tree, which owns all of it.
using JsonTree = std::shared_ptr<const Json>;

/// The tree of a JsonDocument. Throws as that does.
JsonTree parse_document(std::string_view text, std::string_view skipped = {});

/// Gives the same tree and the same errors as parse_document(), and is faster for an object.
JsonTree parse_line(std::string_view line);

/// The same for a whole file, after which no buffers are kept. An array under the key `skipped` is
/// left empty, and a syntax error inside it may go unnoticed.
JsonTree parse_file(std::string text, std::string_view skipped);

}  // namespace maskwright::grammar
