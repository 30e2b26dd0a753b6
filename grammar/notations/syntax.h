// A context-free grammar as a reader found it, in the terms that GBNF and Lark share.
//
// Readers write out their notation's shorthands. `%ignore WS` becomes a rule for any run of ignored
// terminals, to which a reference goes before every terminal. A TagDispatch becomes a loop over
// kShortest, kBoth and kNot. Nothing here knows of a vocabulary.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "grammar/regex/syntax.h"
#include "grammar/rules/token_names.h"
#include "maskwright/warning.h"

namespace maskwright::grammar {

using SyntaxId = std::uint32_t;

struct SyntaxNode {
  enum class Kind : std::uint8_t {
    kLiteral,    ///< `text`, which may be empty.
    kRegex,      ///< GrammarSyntax::regexes[id], matched whole. A character class is one too.
    kSubstring,  ///< Any run of adjacent chunks of GrammarSyntax::sources[id], or nothing.
    kSequence,   ///< With no children, the empty text.
    kChoice,     ///< With no children, no text at all.
    kRepeat,     ///< One child, `count` times.
    kRule,       ///< GrammarSyntax::rules[id].
    kTokens,     ///< One token of GrammarSyntax::token_sets[id].
    kJson,       ///< A JSON value under the schema `text`.

    // The children of these derive only text, and use no rule that is recursive.
    kBoth,      ///< What both children match.
    kNot,       ///< The texts that the child does not match.
    kShortest,  ///< The child's matches that have no shorter match as their start.
    kTerminal,  ///< The child, as GrammarSyntax::terminals[id] describes it.
  };

  Kind kind = Kind::kSequence;
  std::vector<SyntaxId> children;  ///< Each is below this node's own id.
  std::string text;                ///< UTF-8.
  CountRange count;
  std::uint32_t id = 0;
  std::size_t offset = 0;  ///< Of its first byte in the grammar's text.
};

/// One use of a terminal of Lark, or a rule's body that has a budget.
struct TerminalSyntax {
  /// The rule for any run of ignored terminals, if the enclosing grammar has `%ignore`. Words then
  /// stay apart: the terminal may not end just before a character that would extend it, provided
  /// that an ignored blank could separate the two.
  std::optional<std::uint32_t> ignored_rule;
  bool is_ignored = false;
  /// Its child is a kShortest. A match of it also ends the other terminals that began at the same
  /// place.
  bool is_lazy = false;
  std::uint32_t max_tokens = kUnbounded;
  std::uint32_t max_chars = kUnbounded;
};

struct TokenSetSyntax {
  std::vector<CountRange> ids;
  std::vector<std::string> names;  ///< Each is the whole spelling of one token.
  bool is_negated = false;
};

/// A text to quote from.
struct ChunkedText {
  std::string text;  ///< UTF-8.
  /// The offset at which each chunk ends. If empty, each character is a chunk.
  std::vector<std::size_t> ends;
};

struct RuleSyntax {
  std::string name;  ///< Empty for a rule that the reader made.
  SyntaxId body = 0;
  std::size_t offset = 0;
  std::optional<std::string> capture;  ///< The name of its spans.
  std::optional<SyntaxId> suffix;      ///< The end of the body, which a capture leaves out.
};

/// Every rule that a node names is defined. Lark's named terminals are rules too.
struct GrammarSyntax {
  std::vector<SyntaxNode> nodes;
  std::vector<RuleSyntax> rules;
  std::uint32_t start = 0;  ///< In `rules`.
  /// As in GBNF: where a literal holds a control token's name, that token matches it too.
  bool literals_name_tokens = false;

  std::vector<RegexSyntax> regexes;
  std::vector<ChunkedText> sources;
  std::vector<TerminalSyntax> terminals;
  std::vector<TokenSetSyntax> token_sets;
  std::vector<Warning> warnings;
};

}  // namespace maskwright::grammar
