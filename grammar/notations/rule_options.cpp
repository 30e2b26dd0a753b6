#include "grammar/notations/rule_options.h"

#include <array>

#include "grammar/text/near_miss.h"

namespace maskwright::grammar {
namespace {

bool take_equals(Scanner& in) {
  in.skip_in_line();
  const bool has_value = in.take("=");
  in.skip_in_line();
  return has_value;
}

[[noreturn]] void fail_on_option(const Scanner& in, std::size_t offset, std::string_view name) {
  static constexpr std::array<std::string_view, 5> kKnown{"lazy", "suffix", "capture", "max_tokens",
                                                          "max_chars"};
  if (name == "stop") in.refuse(offset, "'stop='; with 'suffix=' the marker stays in the output");
  if (name == "temperature") in.refuse(offset, "'temperature' in a grammar");
  if (name.empty()) in.unexpected("an option");
  const std::optional<std::string> meant = likely_meaning(name, kKnown);
  in.fail(offset, in_quotes(name) + " is not an option of a rule" +
                      (meant ? "; did you mean " + in_quotes(*meant) + "?" : ""));
}

}  // namespace

RuleOptions read_rule_options(Scanner& in, SyntaxBuilder& builder, std::string_view rule,
                              const std::function<SyntaxId()>& read_suffix) {
  RuleOptions options;
  if (!in.take("[")) return options;
  for (bool has_more = true; has_more; has_more = in.take(",")) {
    in.skip_in_line();
    const std::size_t offset = in.offset();
    const std::string_view name = in.word();
    if (name == "lazy") {
      options.terminal.is_lazy = true;
    } else if (name == "capture") {
      options.capture = take_equals(in) ? in.literal() : std::string(rule);
    } else if (name == "suffix") {
      if (!take_equals(in)) in.unexpected("'='");
      options.suffix = read_suffix();
      options.terminal.is_lazy = true;
    } else if (name == "max_tokens" || name == "max_chars") {
      if (!take_equals(in)) in.unexpected("'='");
      (name == "max_chars" ? options.terminal.max_chars : options.terminal.max_tokens) =
          in.number();
    } else if (name == "stop_capture" || name.starts_with("capture_hidden_")) {
      if (take_equals(in) && in.word().empty()) in.literal();
      builder.warn(offset, in_quotes(name) + " is ignored");
    } else {
      fail_on_option(in, offset, name);
    }
    in.skip_in_line();
  }
  in.expect("]");
  return options;
}

void set_body(SyntaxBuilder& builder, std::uint32_t rule, SyntaxId body, RuleOptions options,
              bool has_lexer) {
  using Kind = SyntaxNode::Kind;
  const std::size_t offset = builder.syntax().nodes[body].offset;
  if (options.suffix) body = builder.add(offset, Kind::kSequence, {body, *options.suffix});
  if (options.terminal.is_lazy) body = builder.add(offset, Kind::kShortest, {body});
  options.terminal.is_lazy = options.terminal.is_lazy && has_lexer;
  if (options.terminal.is_lazy || options.has_budget())
    body = builder.terminal(body, options.terminal);
  RuleSyntax& defined = builder.syntax().rules[rule];
  defined.body = body;
  defined.capture = std::move(options.capture);
  defined.suffix = options.suffix;
}

}  // namespace maskwright::grammar
