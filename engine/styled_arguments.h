// A call's arguments in a style other than JSON, as a constraint of their own.
#pragma once

#include <optional>
#include <string>

#include "grammar/notations/styles.h"
#include "grammar/rules/rules.h"

namespace maskwright::engine {

/// Bans only the style's own markers. The reply is never parsed again from its text, so the markers
/// around the arguments need no ban.
grammar::Embedding embedding_of_arguments(const grammar::Style& style);

/// One value, whose leaf the caller compiles with that embedding. Throws ConstraintError.
grammar::Rules rules_of_arguments(const grammar::Style& style, const grammar::TokenNames& tokens);

/// The style's name, if the rules came from rules_of_arguments().
std::optional<std::string> style_of_arguments(const grammar::Rules& rules);

}  // namespace maskwright::engine
