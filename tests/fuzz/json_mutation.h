// Edits that keep JSON well formed. Nearly every edit of bytes ends in the JSON parser.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tests/grammar/random.h"

namespace maskwright::fuzz {

/// Replaces, drops or adds one value. Empty if `text` is not JSON.
std::optional<std::string> mutate_json(std::string_view text, test::Random& random);

}  // namespace maskwright::fuzz
