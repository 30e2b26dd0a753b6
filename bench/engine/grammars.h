// Grammars for the benchmarks, written as people write them and not as an engine would like.
#pragma once

namespace maskwright::bench {

/// Its lists are right-recursive.
inline constexpr const char* kJsonGrammar = R"g(
root    ::= value
value   ::= object | array | string | number | "true" | "false" | "null"
object  ::= "{" ws members? "}"
members ::= string ws ":" ws value ws ("," ws members)?
array   ::= "[" ws items? "]"
items   ::= value ws ("," ws items)?
string  ::= "\"" ([^"\\\x00-\x1F] | "\\" (["\\/bfnrt] | "u" [0-9a-fA-F]{4}))* "\""
number  ::= "-"? ("0" | [1-9] [0-9]*) ("." [0-9]+)? ([eE] [+-]? [0-9]+)?
ws      ::= ([ \t\n\r] ws)?
)g";

/// Enough of C for plain functions, with its dangling `else` and its casts.
inline constexpr const char* kCGrammar = R"g(
start: (function | declaration)*
function: type NAME "(" [type NAME ("," type NAME)*] ")" block
type: ("int" | "char" | "void" | "double" | "struct" NAME | NAME) "*"*
declaration: type NAME ["=" assignment] ";"
block: "{" (declaration | statement)* "}"
statement: block | [expression] ";" | "return" [expression] ";" | "break" ";"
         | "if" "(" expression ")" statement ["else" statement]
         | "while" "(" expression ")" statement
         | "for" "(" (declaration | [expression] ";") [expression] ";" [expression] ")" statement
expression: assignment | expression "," assignment
assignment: logic | unary ("=" | "+=" | "-=") assignment
logic: comparison | logic ("&&" | "||") comparison
comparison: sum | comparison ("==" | "!=" | "<" | ">" | "<=" | ">=") sum
sum: product | sum ("+" | "-") product
product: unary | product ("*" | "/" | "%") unary
unary: postfix | ("-" | "!" | "*" | "&" | "++" | "--" | "(" type ")") unary
postfix: NAME | NUMBER | ESCAPED_STRING | "(" expression ")"
       | postfix ("[" expression "]" | "(" [expression] ")" | ("." | "->") NAME | "++" | "--")
%import common.CNAME -> NAME
%import common (NUMBER, ESCAPED_STRING, WS, C_COMMENT)
%ignore WS
%ignore C_COMMENT
)g";

/// A sum of n terms has exponentially many trees.
inline constexpr const char* kAmbiguousGrammar = R"g(
root ::= root " + " root | root " - " root | root " * " root | root " / " root
       | "-" root | "(" root ")" | [a-z]+ | [0-9]+
)g";

}  // namespace maskwright::bench
