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
  /// What a validator may take for the format, beyond `strings`. The two may overlap.
  std::optional<TextSet> doubtful;
};

/// Compiled on first use, once for the process.
std::span<const Format> standard_formats();

/// Null for a format that is not standard, and so only an annotation.
const Format* find_format(std::string_view name);

}  // namespace maskwright::grammar
