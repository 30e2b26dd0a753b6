// Parses the JSON that people save, and writes it back with its keys in order and its numbers
// exact.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "grammar/json/document.h"
#include "maskwright/schema_options.h"

namespace maskwright::conformance {

/// As JsonDocument, but its error also names the likely slip.
grammar::JsonDocument parse_saved(std::string_view text);

struct JsonStyle {
  /// kFlexible is one line, with a space after each comma and colon.
  Whitespace whitespace = Whitespace::kFlexible;
  std::size_t indent = 0;
  /// Writes 1.0 and 1e2 as 1 and 100.
  bool plain_integers = false;
};

std::string json_text(const grammar::Json& value, const JsonStyle& style = {});

/// Escapes only what JSON requires. Bytes that are not UTF-8 stay as they are.
std::string json_string(std::string_view text);

}  // namespace maskwright::conformance
