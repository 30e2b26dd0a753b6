// Adds the nodes of a grammar's syntax, and charges for them.
#pragma once

#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "grammar/notations/syntax.h"
#include "grammar/regex/dialect.h"

namespace maskwright::grammar {

/// No node is higher than limits::kExpressionDepth, so that a walk down one may recurse.
class SyntaxBuilder {
 public:
  using Kind = SyntaxNode::Kind;

  SyntaxBuilder(std::string_view source, WorkMeter& work) : source_(source), work_(work) {}

  GrammarSyntax& syntax() { return syntax_; }
  WorkMeter& work() { return work_; }

  /// A sequence or a choice of one is that child.
  SyntaxId add(std::size_t offset, Kind kind, std::vector<SyntaxId> children);
  SyntaxId literal(std::size_t offset, std::string text);
  SyntaxId chars(std::size_t offset, CharSet set);
  SyntaxId regex(std::size_t offset, std::string_view pattern, RegexDialect dialect,
                 std::string_view flags);
  SyntaxId substring(std::size_t offset, ChunkedText text);
  SyntaxId repeat(std::size_t offset, SyntaxId child, CountRange count);
  SyntaxId reference(std::size_t offset, std::uint32_t rule);
  SyntaxId tokens(std::size_t offset, TokenSetSyntax set);
  SyntaxId json(std::size_t offset, std::string schema);
  SyntaxId terminal(SyntaxId child, const TerminalSyntax& terminal);

  std::uint32_t add_rule(RuleSyntax rule);
  /// Past a few, warnings are only counted.
  void warn(std::size_t offset, std::string_view reason);

  GrammarSyntax finish(std::uint32_t start) &&;

 private:
  SyntaxId add(SyntaxNode node);

  std::string_view source_;
  WorkMeter& work_;
  GrammarSyntax syntax_;
  std::vector<std::uint32_t> heights_;
  std::unordered_map<std::string, std::uint32_t> regex_ids_;
  std::size_t warning_count_ = 0;
};

/// Leaves out an empty chunk, which changes nothing.
void add_chunk(ChunkedText& text, std::string_view chunk);

}  // namespace maskwright::grammar
