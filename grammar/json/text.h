// Writes JSON back as text, with its keys in order and its numbers exact.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "grammar/json/document.h"
#include "maskwright/schema_options.h"

namespace maskwright::grammar {

struct JsonStyle {
  /// kFlexible is one line, with a space after each comma and colon.
  Whitespace whitespace = Whitespace::kFlexible;
  std::size_t indent = 0;
  /// Without it, numbers are as they were written.
  std::string (*respell_number)(std::string_view) = nullptr;
};

std::string json_text(const Json& value, const JsonStyle& style = {});

/// Escapes only what JSON requires. Bytes that are not UTF-8 stay as they are.
std::string json_string(std::string_view text);

}  // namespace maskwright::grammar
