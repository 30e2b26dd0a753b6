// Reads GBNF, such as `root ::= "a" [0-9]+`, by recursive descent with a bounded depth. The
// dialects disagree on what a line break means, so here it means nothing: a rule ends where the
// next `name ::=` begins.
#include "grammar/notations/gbnf.h"

#include "grammar/notations/gbnf_macros.h"
#include "grammar/notations/rule_names.h"
#include "grammar/notations/rule_options.h"

namespace maskwright::grammar {
namespace {

using Kind = SyntaxNode::Kind;

class GbnfReader {
 public:
  GbnfReader(Scanner& in, SyntaxBuilder& builder)
      : in_(in), builder_(builder), names_(in, builder) {}

  std::uint32_t read() {
    in_.skip();
    const std::size_t start = in_.offset();
    while (!in_.at_end()) definition();
    return names_.finish(start, "root");
  }

 private:
  void definition() {
    const std::size_t offset = in_.offset();
    const std::string_view name = read_gbnf_name(in_);
    if (name.empty()) in_.unexpected("the name of a rule");
    const RuleOptions options = read_rule_options(in_, builder_, name, [&] { return atom(0); });
    in_.skip();
    in_.expect("::=");
    const std::uint32_t rule = names_.define(offset, name);
    set_body(builder_, rule, choice(0), options, false);
    // A lookahead is a hint to xgrammar's mask cache, and changes no text.
    if (const std::size_t opener = in_.offset(); in_.take("(=")) group(opener, 1);
    in_.skip();
    if (in_.sees(")")) in_.fail(in_.offset(), "this ')' closes no group");
  }

  SyntaxId choice(std::size_t depth) {
    in_.skip();
    const std::size_t offset = in_.offset();
    std::vector<SyntaxId> options{sequence(depth)};
    while (in_.take("|")) options.push_back(sequence(depth));
    return builder_.add(offset, Kind::kChoice, std::move(options));
  }

  SyntaxId sequence(std::size_t depth) {
    in_.skip();
    const std::size_t offset = in_.offset();
    std::vector<SyntaxId> items;
    while (!in_.at_end() && !in_.sees("|") && !in_.sees(")") && !in_.sees("(=") &&
           !at_gbnf_definition(in_)) {
      items.push_back(repeated(depth));
    }
    return builder_.add(offset, Kind::kSequence, std::move(items));
  }

  SyntaxId repeated(std::size_t depth) {
    const std::size_t offset = in_.offset();
    SyntaxId node = atom(depth);
    in_.skip();
    for (; const std::optional<CountRange> count = in_.repeats(); in_.skip())
      node = builder_.repeat(offset, node, *count);
    return node;
  }

  SyntaxId atom(std::size_t depth) {
    const std::size_t offset = in_.offset();
    if (in_.sees("\"")) return builder_.literal(offset, in_.literal(true));
    if (in_.take("[")) return builder_.chars(offset, bracket(offset));
    if (in_.take(".")) return builder_.chars(offset, CharSet::all());
    if (in_.take("(")) return group(offset, depth + 1);
    if (in_.sees("<") || in_.sees("!<")) {
      const bool is_negated = in_.take("!");
      TokenSetSyntax set = in_.token_set();
      set.is_negated = set.is_negated != is_negated;
      return builder_.tokens(offset, std::move(set));
    }
    if (const std::optional<SyntaxId> macro = read_macro(in_, builder_, names_)) return *macro;
    const std::string_view name = read_gbnf_name(in_);
    if (name.empty()) in_.unexpected("a string, a class, a name or a group");
    return names_.reference(offset, name);
  }

  SyntaxId group(std::size_t opener, std::size_t depth) {
    in_.check_depth(opener, depth);
    const SyntaxId inside = choice(depth);
    if (!in_.take(")")) in_.fail(opener, "this '(' is never closed");
    return inside;
  }

  CharSet bracket(std::size_t opener) {
    const bool is_negated = in_.take("^");
    std::vector<CharRange> ranges;
    while (!in_.take("]")) {
      if (in_.at_end()) in_.fail(opener, "this '[' is never closed");
      const std::size_t offset = in_.offset();
      const char32_t first = in_.character();
      const char32_t last = !in_.sees("-]") && in_.take("-") ? in_.character() : first;
      if (first > last) in_.fail(offset, "the range is out of order");
      ranges.push_back({first, last});
    }
    const CharSet set(std::move(ranges));
    return is_negated ? set.complement() : set;
  }

  Scanner& in_;
  SyntaxBuilder& builder_;
  RuleNames names_;
};

}  // namespace

std::uint32_t read_gbnf(Scanner& in, SyntaxBuilder& builder) {
  return GbnfReader(in, builder).read();
}

std::string_view read_gbnf_name(Scanner& in) {
  const auto is_in_name = [&](std::size_t at) {
    return Scanner::is_word(in.peek(at)) || in.peek(at) == '-';
  };
  // xgrammar has dots inside names. Any other dot is llama.cpp's, for any character.
  std::size_t size = 0;
  while (is_in_name(size) || (size > 0 && in.peek(size) == '.' && is_in_name(size + 1))) ++size;
  return in.advance(size);
}

bool at_gbnf_definition(Scanner ahead) {
  if (read_gbnf_name(ahead).empty()) return false;
  // A `[` may open a rule's options or a character class. The search stops at the first `]` either
  // way, so that reading stays linear.
  if (ahead.take("[")) {
    ahead.advance(ahead.rest().find(']'));
    ahead.take("]");
  }
  ahead.skip();
  return ahead.sees("::=");
}

}  // namespace maskwright::grammar
