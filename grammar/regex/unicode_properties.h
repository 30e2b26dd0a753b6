// The character sets that `\p{...}` names.
#pragma once

#include <optional>
#include <string_view>

#include "grammar/text/char_set.h"

namespace maskwright::grammar {

/// Takes a general category, a binary property, or `Script=`, `Script_Extensions=` or
/// `General_Category=` with a value, each by any of its aliases.
std::optional<CharSet> unicode_property(std::string_view expression);

}  // namespace maskwright::grammar
