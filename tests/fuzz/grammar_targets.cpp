#include "grammar/notations/read_grammar.h"
#include "grammar/text/spelling.h"
#include "maskwright/error.h"
#include "tests/fuzz/short_compiles.h"
#include "tests/fuzz/targets.h"

namespace maskwright::fuzz {
namespace {

using grammar::GrammarSyntax;
using grammar::SyntaxNode;

/// The size of the table that the node's `id` is an index into. One if it has none.
std::size_t table_size(const GrammarSyntax& syntax, const SyntaxNode& node) {
  switch (node.kind) {
    case SyntaxNode::Kind::kRegex: return syntax.regexes.size();
    case SyntaxNode::Kind::kSubstring: return syntax.sources.size();
    case SyntaxNode::Kind::kRule: return syntax.rules.size();
    case SyntaxNode::Kind::kTokens: return syntax.token_sets.size();
    case SyntaxNode::Kind::kTerminal: return syntax.terminals.size();
    default: return 1;
  }
}

void read(std::string_view source, Notation notation) try {
  ShortCompiles impatient;
  grammar::WorkMeter work(&impatient);
  const GrammarSyntax syntax = grammar::read_grammar(source, notation, work);
  require(syntax.start < syntax.rules.size(), "no start");
  for (const grammar::RuleSyntax& rule : syntax.rules)
    require(rule.body < syntax.nodes.size(), "a rule has no body");
  for (std::size_t id = 0; id < syntax.nodes.size(); ++id) {
    const SyntaxNode& node = syntax.nodes[id];
    require(node.id < table_size(syntax, node), "an id is out of range");
    require(node.offset <= source.size(), "a node lies outside the text");
    require(grammar::decode_utf8(node.text).has_value(), "a literal is not UTF-8");
    for (const grammar::SyntaxId child : node.children)
      require(child < id, "a child comes after its parent");
  }
} catch (const ConstraintError& error) {
  require(grammar::decode_utf8(error.reason()).has_value(), "a message is not UTF-8");
}

}  // namespace

void gbnf(std::string_view source) { read(source, Notation::kGbnf); }

void lark(std::string_view source) {
  read(source, Notation::kLark);
  read(source, Notation::kAuto);
}

}  // namespace maskwright::fuzz
