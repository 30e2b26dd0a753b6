// The options in brackets after a rule's name, as in `head[lazy, capture="h"]`.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "grammar/notations/scanner.h"
#include "grammar/notations/syntax_builder.h"

namespace maskwright::grammar {

struct RuleOptions {
  TerminalSyntax terminal;
  std::optional<std::string> capture;
  std::optional<SyntaxId> suffix;

  bool has_budget() const {
    return terminal.max_tokens != kUnbounded || terminal.max_chars != kUnbounded;
  }
};

/// Reads the brackets, if they are next. `read_suffix` reads the value of `suffix=`.
RuleOptions read_rule_options(Scanner& in, SyntaxBuilder& builder, std::string_view rule,
                              const std::function<SyntaxId()>& read_suffix);

/// Sets the rule's body. As the options ask, the body is cut at its first match, and wrapped in a
/// kTerminal. `has_lexer` is false for GBNF, where a lazy rule does not end other terminals.
void set_body(SyntaxBuilder& builder, std::uint32_t rule, SyntaxId body, RuleOptions options,
              bool has_lexer);

}  // namespace maskwright::grammar
