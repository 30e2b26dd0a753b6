// Puts a context-free grammar among rules, and makes the rules of a whole output.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "grammar/notations/lower_grammar.h"
#include "grammar/rules/builder.h"
#include "maskwright/grammar_notation.h"

namespace maskwright::grammar {

/// `grammar` was lowered from `source`.
void add_grammar(const LoweredGrammar& grammar, std::string_view source, StateId from, StateId to,
                 RulesBuilder& builder);

// Each of these throws ConstraintError. The observer may be null.

/// The schemas of its `%json` parts are listed and not yet read.
Rules rules_from_grammar(std::string_view source, Notation notation, const TokenNames& tokens,
                         WorkObserver* observer = nullptr);
Rules rules_from_substrings(std::string_view text, const TokenNames& tokens,
                            WorkObserver* observer = nullptr);
Rules rules_from_regex(std::string_view pattern, const TokenNames& tokens,
                       WorkObserver* observer = nullptr);
Rules rules_from_choices(std::span<const std::string> choices, const TokenNames& tokens,
                         WorkObserver* observer = nullptr);

}  // namespace maskwright::grammar
