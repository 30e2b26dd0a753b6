// Reads Lark, such as `start: "a" INT+`, by recursive descent with a bounded depth. From loosest to
// tightest, the operators are `|`, `&`, sequence, repeats and the prefix `~`. A definition ends
// with its line, unless a group is open or the next line starts with `|`. Rules and terminals are
// read alike, and lark_terminals.h then tells them apart.
#include "grammar/notations/lark.h"

#include <set>

#include "grammar/notations/lark_common.h"
#include "grammar/notations/lark_json.h"
#include "grammar/notations/lark_terminals.h"
#include "grammar/notations/rule_options.h"
#include "grammar/text/spelling.h"

namespace maskwright::grammar {
namespace {

using Kind = SyntaxNode::Kind;

std::string pattern_for(const std::u32string& text) {
  std::string pattern;
  for (const char32_t c : text) {
    if (c < 0x80 && !Scanner::is_word(static_cast<char>(c))) pattern += '\\';
    spell(c, Spelling::kBare, pattern);
  }
  return pattern;
}

/// Reads one grammar, with its own names and its own `%ignore`.
class LarkReader {
 public:
  /// `depth` is zero unless the grammar is nested in another.
  LarkReader(Scanner& in, SyntaxBuilder& builder, std::size_t depth)
      : in_(in), builder_(builder), names_(in, builder), outer_depth_(depth), depth_(depth) {}

  /// Returns the grammar's rule. A nested grammar stops at its `}`.
  std::uint32_t read() {
    in_.skip();
    const std::size_t offset = in_.offset();
    for (; !at_grammar_end(); in_.skip()) {
      statement();
      skip();
      if (!in_.at_line_end() && !at_grammar_end()) in_.unexpected("the end of the line");
    }
    const std::uint32_t start = names_.finish(offset, "start", ignored_.terminals);
    const std::optional<SyntaxId> skipped = mark_terminals(builder_, names_, ignored_);
    if (outer_depth_ == 0 || !skipped) return start;
    const SyntaxId body =
        builder_.add(offset, Kind::kSequence, {builder_.reference(offset, start), *skipped});
    return builder_.add_rule({.body = body, .offset = offset});
  }

 private:
  bool at_grammar_end() const { return in_.at_end() || (outer_depth_ > 0 && in_.sees("}")); }

  void skip() { depth_ > outer_depth_ ? in_.skip() : in_.skip_in_line(); }

  bool take(std::string_view text) {
    skip();
    return in_.take(text);
  }

  std::string_view name(std::string_view wanted) {
    skip();
    if (!Scanner::is_letter(in_.peek()) && in_.peek() != '_') in_.unexpected(wanted);
    std::size_t size = 1;
    while (Scanner::is_word(in_.peek(size)) || (in_.peek(size) == '-' && in_.peek(size + 1) != '>'))
      ++size;
    return in_.advance(size);
  }

  void statement() {
    const std::size_t offset = in_.offset();
    if (!in_.take("%")) return definition();
    const std::string_view directive = in_.word();
    skip();
    if (directive == "ignore") {
      if (in_.at_line_end()) in_.unexpected("a terminal");
      in_terminal_ = true;
      ignored_.terminals.push_back(choice());
    } else if (directive == "import") {
      imports();
    } else if (directive == "llguidance" || directive == "grammar_options") {
      if (read_grammar_options(in_, builder_)) ignored_.count.max = 1;
    } else if (directive == "declare") {
      in_.refuse(offset, "%declare, nor the indentation that it is used for");
    } else if (directive == "override" || directive == "extend") {
      in_.refuse(offset, "%" + std::string(directive));
    } else {
      in_.fail(offset, "expected %ignore, %import, %llguidance or a definition");
    }
  }

  void imports() {
    const std::size_t offset = in_.offset();
    if (in_.word() != "common") in_.refuse(offset, "imports from anything but 'common'");
    if (in_.take(".")) return import_one();
    if (!take("(")) in_.unexpected("'.' or '('");
    ++depth_;
    import_one();
    while (take(",")) import_one();
    --depth_;
    in_.expect(")");
  }

  void import_one() {
    skip();
    const std::size_t offset = in_.offset();
    const std::string_view imported = name("the name of a terminal");
    const std::string_view pattern = common_pattern(in_, offset, imported);
    const std::string_view alias = take("->") ? name("a name") : imported;
    if (!imports_.emplace(imported, alias).second) return;
    const std::uint32_t rule = names_.define(offset, alias, true);
    set_body(builder_, rule, builder_.regex(offset, pattern, RegexDialect::kRust, ""), {}, true);
  }

  void definition() {
    while (in_.take("?") || in_.take("!")) continue;  // They shape a parse tree.
    const std::size_t offset = in_.offset();
    const std::string_view defined = name("a definition");
    in_terminal_ = is_terminal_name(defined);
    priority();
    if (in_terminal_ && in_.sees("[")) in_.fail(in_.offset(), "only a rule can have options");
    const RuleOptions options = read_rule_options(in_, builder_, defined, [&] { return atom(); });
    priority();
    if (in_.sees("{")) in_.refuse(in_.offset(), "templates");
    if (in_.sees("::=")) in_.fail(in_.offset(), "'::=' is GBNF; in Lark a definition has ':'");
    if (in_.sees("::")) in_.refuse(in_.offset(), "parametric rules");
    in_.expect(":");
    const std::uint32_t rule = names_.define(offset, defined);
    set_body(builder_, rule, choice(), options, true);
  }

  void priority() {
    if (!take(".")) return;
    builder_.warn(in_.offset() - 1, "a priority is ignored, since any derivation of a text counts");
    if (!in_.take("-")) in_.take("+");
    in_.number();
    skip();
  }

  SyntaxId choice() {
    skip();
    const std::size_t offset = in_.offset();
    std::vector<SyntaxId> options{alternative()};
    while (take_bar()) options.push_back(alternative());
    return builder_.add(offset, Kind::kChoice, std::move(options));
  }

  bool take_bar() {
    Scanner ahead = in_;
    ahead.skip();
    if (!ahead.take("|")) return false;
    in_ = ahead;
    return true;
  }

  SyntaxId alternative() {
    skip();
    const std::size_t offset = in_.offset();
    SyntaxId node = sequence();
    while (take("&")) node = builder_.add(offset, Kind::kBoth, {node, sequence()});
    if (take("->")) name("an alias");
    return node;
  }

  SyntaxId sequence() {
    static constexpr std::string_view kEnders = "|&)]}:";
    skip();
    const std::size_t offset = in_.offset();
    std::vector<SyntaxId> items;
    while (!in_.at_line_end() && kEnders.find(in_.peek()) == std::string_view::npos &&
           !in_.sees("->")) {
      items.push_back(repeated());
    }
    return builder_.add(offset, Kind::kSequence, std::move(items));
  }

  SyntaxId repeated() {
    const std::size_t offset = in_.offset();
    SyntaxId node = atom();
    while (const std::optional<CountRange> count = repeats())
      node = builder_.repeat(offset, node, *count);
    return node;
  }

  std::optional<CountRange> repeats() {
    skip();
    const std::size_t offset = in_.offset();
    Scanner ahead = in_;
    ahead.advance(1);
    ahead.skip_in_line();
    const bool has_number = Scanner::is_digit(ahead.peek());
    if (in_.sees("{") && !has_number && !ahead.sees(",")) in_.refuse(offset, "templates");
    if (!in_.sees("~") || !has_number) return in_.repeats();
    in_ = ahead;
    const std::uint32_t min = in_.number();
    if (!take("..")) return CountRange{min, min};
    skip();
    return in_.range(offset, min, in_.number());
  }

  SyntaxId atom() {
    const std::size_t offset = in_.offset();
    if (in_.take("(")) return group(offset, ")");
    if (in_.take("[")) return builder_.repeat(offset, group(offset, "]"), {0, 1});
    if (in_.take("~")) return negation(offset);
    if (in_.sees("\"")) return string();
    if (in_.sees("/")) return regex();
    if (in_.sees("<")) return builder_.tokens(offset, in_.token_set());
    if (in_.take("%")) return embedded(offset);
    if (in_.sees("@")) in_.refuse(offset, "'@name'; put that grammar here, in %lark or %json");
    const std::string_view used = name("a string, a regex, a name or a group");
    if (in_.sees("::")) in_.refuse(in_.offset(), "parametric rules");
    if (in_terminal_ && !is_terminal_name(used)) {
      in_.fail(offset, "a terminal cannot use the rule " + in_quotes(used) +
                           "; the names of terminals are in capitals");
    }
    return names_.reference(offset, used);
  }

  SyntaxId group(std::size_t opener, std::string_view closer) {
    in_.check_depth(opener, ++depth_);
    const SyntaxId inside = choice();
    if (!take(closer))
      in_.fail(opener, closer == ")" ? "this '(' is never closed" : "this '[' is never closed");
    --depth_;
    return inside;
  }

  SyntaxId negation(std::size_t offset) {
    skip();
    if (in_.sees("~")) in_.unexpected("a string, a regex, a name or a group");
    return builder_.add(offset, Kind::kNot, {atom()});
  }

  SyntaxId string() {
    const std::size_t offset = in_.offset();
    std::string text = in_.literal();
    if (in_.sees("i") && !Scanner::is_word(in_.peek(1))) {
      in_.advance(1);
      return builder_.regex(offset, pattern_for(characters(text)), RegexDialect::kRust, "i");
    }
    if (!take("..")) return builder_.literal(offset, std::move(text));
    skip();
    const std::u32string first = characters(text);
    const std::u32string last = characters(in_.literal());
    if (first.size() != 1 || last.size() != 1)
      in_.fail(offset, "each end of a range is one character");
    if (first[0] > last[0]) in_.fail(offset, "the range is out of order");
    return builder_.chars(offset, {CharRange{first[0], last[0]}});
  }

  static std::u32string characters(std::string_view text) {
    return decode_utf8(text).value_or(U"");
  }

  SyntaxId regex() {
    static constexpr std::string_view kFlags = "ilmsux";
    const std::size_t offset = in_.offset();
    in_.advance(1);
    std::size_t size = 0;
    while (size < in_.rest().size() && in_.peek(size) != '/')
      size += in_.peek(size) == '\\' ? 2 : 1;
    const std::string_view pattern = in_.advance(size);
    const bool is_closed = in_.take("/");
    const std::string_view flags = in_.advance(in_.rest().find_first_not_of(kFlags));
    const bool spans_lines = pattern.find('\n') != std::string_view::npos;
    const bool is_verbose = flags.find('x') != std::string_view::npos || pattern.starts_with("(?x");
    if (!is_closed || (spans_lines && !is_verbose))
      in_.fail(offset, "this regex is not closed on its line");
    return builder_.regex(offset, pattern, RegexDialect::kRust, flags);
  }

  SyntaxId embedded(std::size_t offset) {
    const std::string_view directive = in_.word();
    if (directive == "if") in_.refuse(offset, "parametric rules");
    in_.skip();
    if (directive == "regex") return builder_.substring(offset, read_substring(in_, builder_));
    if (directive != "json" && directive != "lark")
      in_.fail(offset, "expected %json, %lark or %regex");
    if (in_terminal_) in_.fail(offset, "a terminal cannot hold %" + std::string(directive));
    if (directive == "json") return builder_.json(offset, read_schema(in_, builder_));

    const std::size_t opener = in_.offset();
    in_.expect("{");
    in_.check_depth(opener, depth_ + 1);
    const std::uint32_t rule = LarkReader(in_, builder_, depth_ + 1).read();
    if (!in_.take("}")) in_.fail(opener, "this '{' is never closed");
    return builder_.reference(offset, rule);
  }

  Scanner& in_;
  SyntaxBuilder& builder_;
  RuleNames names_;
  Ignored ignored_;
  std::set<std::pair<std::string_view, std::string_view>> imports_;  // To repeat one is harmless.
  std::size_t outer_depth_;
  std::size_t depth_;
  bool in_terminal_ = false;
};

}  // namespace

std::uint32_t read_lark(Scanner& in, SyntaxBuilder& builder) {
  return LarkReader(in, builder, 0).read();
}

}  // namespace maskwright::grammar
