// Operations on regular expressions that Expr has no node for, such as intersection. Each result is
// a CharGraph.
#pragma once

#include <span>
#include <string_view>

#include "grammar/cfg/expressions.h"
#include "grammar/regex/syntax.h"

namespace maskwright::grammar {

// The operands are regular. All throw ConstraintError (kLimit).

ExprId intersection(Expressions& exprs, ExprId a, ExprId b, WorkMeter& work);
/// The texts of `a` that are not in `b`.
ExprId difference(Expressions& exprs, ExprId a, ExprId b, WorkMeter& work);
/// The matches of `expr` that do not start with a shorter match. For `a+` that is just `a`.
ExprId shortest_matches(Expressions& exprs, ExprId expr, WorkMeter& work);

DfaPtr to_dfa(const Expressions& exprs, ExprId expr, WorkMeter& work);
/// The texts that the regex matches whole.
ExprId from_regex(Expressions& exprs, const RegexSyntax& regex, WorkMeter& work);

/// A choice of literals, as a trie.
ExprId trie_of(Expressions& exprs, std::span<const ExprId> literals);

}  // namespace maskwright::grammar
