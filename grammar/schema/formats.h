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
  /// Strings that some validators accept for the format, although `strings` may lack them. Those
  /// cannot be trusted to fail it. The two sets may overlap.
  std::optional<TextSet> doubtful;
};

/// Compiled on first use, once for the process.
std::span<const Format> standard_formats();

/// Null for a format that is not standard, and so only an annotation.
const Format* find_format(std::string_view name);

}  // namespace maskwright::grammar
