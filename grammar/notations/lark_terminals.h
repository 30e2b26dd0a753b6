// Marks where a Lark grammar's rules use terminals, and lets ignored text come before them.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "grammar/notations/rule_names.h"

namespace maskwright::grammar {

/// Whether it has capitals, and no small letters.
bool is_terminal_name(std::string_view name);

struct Ignored {
  std::vector<SyntaxId> terminals;  ///< What each `%ignore` names.
  CountRange count;                 ///< How many may come in a row.
};

/// Rewrites the bodies of the rules in `names`. Returns a reference to the rule for ignored text,
/// if there is any.
std::optional<SyntaxId> mark_terminals(SyntaxBuilder& builder, const RuleNames& names,
                                       const Ignored& ignored);

}  // namespace maskwright::grammar
