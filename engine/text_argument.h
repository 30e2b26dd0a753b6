// The grammar of a text that a model writes as an argument of a JSON call.
//
// Models are trained to write such a text as a JSON string, so the grammar is respelled to match:
// `"a" /\s/` becomes `"a" (" " | "\\n" | "\\t" | ...)`. No character's spelling is the start of
// another's, so the new grammar derives exactly the escaped forms of the old one's texts, and a
// quote ends the text unambiguously.
//
// That argument fails for whatever looks at a neighbouring character (`%ignore`, `\b`), counts
// characters, or is not spelled out in the grammar (`%json`, tokens, substrings, `~`). A grammar
// with one of those is left as it is, for the model to write without escapes.
#pragma once

#include <string_view>

#include "grammar/notations/syntax.h"
#include "grammar/rules/rules.h"

namespace maskwright::engine {

// All throw ConstraintError.

/// The pattern is in Rust's dialect, and matches the whole text.
grammar::GrammarSyntax syntax_of_regex(std::string_view pattern, grammar::WorkMeter& work);

bool can_be_escaped(const grammar::GrammarSyntax& syntax);

/// With JSON's escapes if `is_escaped`, which needs can_be_escaped(). `syntax` was read from
/// `source`.
grammar::Rules rules_of_argument(grammar::GrammarSyntax syntax, std::string_view source,
                                 bool is_escaped, const grammar::TokenNames& tokens,
                                 grammar::WorkObserver* observer);

}  // namespace maskwright::engine
