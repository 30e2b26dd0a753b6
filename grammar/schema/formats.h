// The string formats of JSON Schema 2020-12.
#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "grammar/text/text_set.h"

namespace maskwright::grammar {

struct Format {
  std::string_view name;
  TextSet strings;
  /// Why `strings` is only a part of the format. Empty where it is the whole.
  std::string_view narrowing;
  /// Spellings that are never generated, but that a validator may take for the format.
  std::optional<TextSet> doubtful;
};

/// Compiled on first use, once for the process.
std::span<const Format> standard_formats();

/// Null for a format that is not standard, and so only an annotation.
const Format* find_format(std::string_view name);

}  // namespace maskwright::grammar
