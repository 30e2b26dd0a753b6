// The character sets that `\p{...}` names, and the cases of characters.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "grammar/base/work_meter.h"
#include "grammar/text/char_set.h"

namespace maskwright::grammar {

/// Takes a general category, a binary property, or `Script=`, `Script_Extensions=` or
/// `General_Category=` with a value, each by any of its aliases.
std::optional<CharSet> unicode_property(std::string_view expression);

/// As Rust reads the name: case, spaces, `_`, `-` and a leading `Is` do not count, a script may
/// stand alone, and `:` or `!=` may be in place of `=`.
std::optional<CharSet> loose_unicode_property(std::string_view expression, WorkMeter& work);

enum class Folding : std::uint8_t {
  kFull,
  kAsciiApart,  ///< The Kelvin sign is no case of `k`, nor the long s of `s`.
};

CharSet with_other_cases(const CharSet& set, Folding folding, WorkMeter& work);

}  // namespace maskwright::grammar
