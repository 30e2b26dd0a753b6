// Reads a structural tag, in xgrammar's format or its legacy form.
#pragma once

#include <string_view>

#include "grammar/json/document.h"
#include "grammar/rules/rules.h"

namespace maskwright::grammar {

/// Whether the JSON is meant as one, and so is no schema.
bool is_structural_tag(const Json& json);

/// Its schemas are listed and not yet read. Throws ConstraintError, with a pointer into the tag.
Rules rules_from_structural_tag(std::string_view tag, const TokenNames& tokens,
                                WorkObserver* observer = nullptr);

}  // namespace maskwright::grammar
