// Writes parsed JSON back as text, with its keys in order and its numbers exact.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "grammar/json/document.h"

namespace maskwright::conformance {

enum class Integers : std::uint8_t {
  kAsWritten,
  kPlain,  ///< 1.0 and 1e2 become 1 and 100.
};

/// On one line, with a space after each comma and colon.
std::string json_text(const grammar::Json& value, Integers integers = Integers::kAsWritten);

/// Escapes only what JSON requires. Bytes that are not UTF-8 stay as they are.
std::string json_string(std::string_view text);

}  // namespace maskwright::conformance
