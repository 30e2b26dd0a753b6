// Recursive descent over ECMA-262's pattern grammar, with the depth bounded. Groups leave no trace
// and laziness is dropped, since only whether a pattern matches is of interest, not where.
// The dialects of grammars differ from it in a few places, each of which asks the cursor.
//
// A pattern that ECMA-262's Unicode mode allows keeps that meaning. Python's `[^]]` and Rust's
// `[[:alpha:]]` start like classes of that mode, and differ only in that a `]` is left over. So a
// pattern with a stray `]`, or with an error, is read a second time with Python's and Rust's
// brackets.
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "grammar/regex/classes.h"

namespace maskwright::grammar {
namespace {

using Kind = RegexNode::Kind;

class Parser {
 public:
  explicit Parser(RegexCursor in) : in_(std::move(in)) {}

  RegexSyntax parse() {
    syntax_.root = choice(0);
    if (!in_.at_end()) in_.fail("')' closes no group");
    syntax_.warnings = std::move(in_.warnings);
    return std::move(syntax_);
  }

  bool has_lone_bracket() const { return has_lone_bracket_; }

 private:
  std::uint32_t choice(std::size_t depth) {
    limits::kRegexDepth.check(depth);
    RegexNode node{Kind::kChoice, {sequence(depth)}};
    while (in_.take(U"|")) node.children.push_back(sequence(depth));
    return node.children.size() == 1 ? node.children[0] : add(std::move(node));
  }

  std::uint32_t sequence(std::size_t depth) {
    RegexNode node{Kind::kSequence};
    in_.skip_blanks();
    while (!in_.at_end() && in_.peek() != '|' && in_.peek() != ')') {
      const std::uint32_t term = repeated(atom(depth));
      const RegexNode& added = syntax_.nodes[term];
      if (added.kind == Kind::kSequence) {
        node.children.insert(node.children.end(), added.children.begin(), added.children.end());
      } else {
        node.children.push_back(term);
      }
    }
    return node.children.size() == 1 ? node.children[0] : add(std::move(node));
  }

  std::uint32_t repeated(std::uint32_t child) {
    in_.skip_blanks();
    std::optional<CountRange> repeats = quantifier();
    if (!repeats) return child;
    if (in_.is_ecma() && syntax_.nodes[child].kind == Kind::kChars && in_.take(U"+"))
      return possessive(child, *repeats);
    const std::uint32_t once = repeat(child, *repeats);
    // Rust allows `a{2}{3}` and `a*+`. A third in a row is refused, which keeps the tree shallow.
    repeats = in_.is_rust() ? quantifier() : std::nullopt;
    return repeats ? repeat(once, *repeats) : once;
  }

  std::uint32_t repeat(std::uint32_t child, CountRange repeats) {
    if (repeats.is_empty()) in_.fail("the repeat's minimum is above its maximum");
    in_.take(U"?");
    in_.skip_blanks();
    return add({.kind = Kind::kRepeat, .children = {child}, .repeats = repeats});
  }

  /// It takes as many characters as it may, and gives none back.
  std::uint32_t possessive(std::uint32_t chars, CountRange repeats) {
    in_.warn("a '+' after a repeat makes it possessive, as in Python; Rust repeats the repeat");
    const std::uint32_t no_more =
        add({.kind = Kind::kLookahead, .children = {chars}, .negated = true});
    const std::uint32_t all = add({Kind::kSequence, {repeat(chars, repeats), no_more}});
    if (repeats.max == kUnbounded) return all;
    return add({Kind::kChoice, {all, repeat(chars, {repeats.max, repeats.max})}});
  }

  std::optional<CountRange> quantifier() {
    if (in_.take(U"*")) return CountRange{0, kUnbounded};
    if (in_.take(U"+")) return CountRange{1, kUnbounded};
    if (in_.take(U"?")) return CountRange{0, 1};
    const std::size_t start = in_.at;
    if (take_in_count(U"{") && (sees_digit() || (takes_loose_counts() && in_.sees(U",")))) {
      const bool has_minimum = sees_digit();
      CountRange repeats;
      repeats.min = repeats.max = number();
      skip_spaces_in_count();
      if (take_in_count(U",")) repeats.max = sees_digit() ? number() : kUnbounded;
      skip_spaces_in_count();
      if (in_.take(U"}") && is_count(in_.pattern.substr(start, in_.at - start), has_minimum))
        return repeats;
    }
    in_.at = start;
    return std::nullopt;
  }

  bool takes_loose_counts() const { return in_.dialect != RegexDialect::kXgrammar; }

  /// Warns of the `braces` that only one of Python and Rust takes for a count.
  bool is_count(std::u32string_view braces, bool has_minimum) {
    if (braces.find(' ') == std::u32string_view::npos) {
      if (!has_minimum) in_.warn("{,n} repeats up to n times, as in Python; Rust needs {0,n}");
      return true;
    }
    if (in_.python_flag != 0) {
      in_.warn("a count with spaces in it is plain text, as in Python; in Rust it is a repeat");
      return false;
    }
    in_.warn("a count with spaces in it is a repeat, as in Rust; in Python it is plain text");
    return true;
  }

  bool take_in_count(std::u32string_view text) {
    if (!in_.take(text)) return false;
    skip_spaces_in_count();
    return true;
  }

  void skip_spaces_in_count() {
    while (takes_loose_counts() && in_.sees(U" ")) in_.next();
  }

  std::uint32_t number() {
    std::uint64_t value = 0;
    while (sees_digit())
      value = std::min<std::uint64_t>(10 * value + (in_.next() - '0'), kUnbounded - 1);
    return static_cast<std::uint32_t>(value);
  }

  std::uint32_t atom(std::size_t depth) {
    if (quantifier()) in_.fail("there is nothing to repeat");
    if (in_.take(U"\\b{start}")) return word_edge(false);
    if (in_.take(U"\\b{end}")) return word_edge(true);
    if (in_.sees(U"\\b{start-") || in_.sees(U"\\b{end-"))
      in_.fail("half of a word boundary is not supported", ErrorCode::kUnsupported);
    if (in_.take(U"\\b")) return word_boundary(true);
    if (in_.take(U"\\B")) return word_boundary(false);
    if (take_back_reference()) return unknown_text();
    if (in_.take(U"^"))
      return in_.flags.is_multiline ? line_end(Kind::kLookbehind) : add({Kind::kStart});
    if (in_.take(U"$"))
      return in_.flags.is_multiline ? line_end(Kind::kLookahead) : add({Kind::kEnd});
    if (in_.take(U"\\A")) return add({Kind::kStart});
    if (in_.take(U"\\z") || in_.take(U"\\Z")) return add({Kind::kEnd});
    if (in_.take(U"(")) return group(depth + 1);
    if (in_.sees(U"\\<") || in_.sees(U"\\>"))
      in_.warn("\\< and \\> are the characters, as in Python; in Rust they are a word's edges");
    has_lone_bracket_ = has_lone_bracket_ || in_.sees(U"]");
    syntax_.ignores_case = syntax_.ignores_case || in_.flags.ignores_case;
    return add(read_class(in_, is_negated_));
  }

  /// Nothing but a line break may lie on that side.
  std::uint32_t line_end(Kind side) {
    return add({.kind = side, .children = {add(CharSet::of('\n').complement())}, .negated = true});
  }

  std::uint32_t group(std::size_t depth) {
    const RegexFlags outer = in_.flags;
    const char32_t outer_python_flag = in_.python_flag;
    const std::size_t start = in_.at - 1;
    std::optional<Kind> look;
    if (in_.take(U"?=") || in_.take(U"?!")) {
      look = Kind::kLookahead;
    } else if (in_.take(U"?<=") || in_.take(U"?<!")) {
      look = Kind::kLookbehind;
    } else if (in_.take(U"?<") || in_.take(U"?P<")) {
      in_.until('>');
    } else if (!in_.take(U"?:") && in_.take(U"?")) {
      read_flags();
      // Without a colon, they hold to the end of the group around.
      if (in_.next() == ')') return lone_flags(start);
    }
    const bool negated = in_.pattern[in_.at - 1] == '!';
    is_negated_ = is_negated_ != negated;
    const std::uint32_t inside = choice(depth);
    is_negated_ = is_negated_ != negated;
    if (!in_.take(U")")) in_.fail("a ')' is missing");
    in_.flags = outer;
    in_.python_flag = outer_python_flag;
    return look ? add({.kind = *look, .children = {inside}, .negated = negated}) : inside;
  }

  std::uint32_t lone_flags(std::size_t start) {
    if (start == end_of_leading_flags_) {
      end_of_leading_flags_ = in_.at;
    } else {
      in_.warn(
          "flags hold from here to the end of their group, as in Rust; Python takes them only at "
          "the start");
    }
    return add({Kind::kSequence});
  }

  void read_flags() {
    for (bool value = true; !in_.sees(U":") && !in_.sees(U")");) {
      const char32_t letter = in_.next();
      if (letter == '-' && value) {
        value = false;
      } else if (in_.is_ecma() && (letter == 'u' || (letter == 'a' && value))) {
        in_.python_flag = value ? letter : 'a';
        in_.has_foreign_brackets = true;
      } else if (letter != 'U' && !in_.flags.set(letter, value)) {  // U only swaps laziness.
        in_.fail("of the flags, only i, m, s, u, x and U are supported", ErrorCode::kUnsupported);
      }
    }
  }

  bool take_back_reference() {
    if (in_.take(U"\\k<")) return !in_.until('>').empty();
    if (in_.take(U"(?P=")) return !in_.until(')').empty();
    const std::u32string_view escape = in_.pattern.substr(in_.at, 4);
    if (escape.size() < 2 || escape[0] != '\\' || !RegexCursor::is_digit(escape[1]) ||
        escape[1] == '0')
      return false;
    if (escape.size() == 4 && std::ranges::all_of(escape.substr(1), RegexCursor::is_octal_digit))
      return false;
    ++in_.at;
    number();
    return true;
  }

  /// No automaton can match a back-reference, so it is replaced in the way that narrows the
  /// pattern. That is by "no text at all", or inside a negative lookaround by "any text".
  std::uint32_t unknown_text() {
    if (!in_.is_ecma()) in_.fail("a back-reference is not supported", ErrorCode::kUnsupported);
    syntax_.is_narrowed = true;
    return is_negated_ ? add({.kind = Kind::kRepeat, .children = {add(CharSet::all())}})
                       : add(CharSet());
  }

  std::uint32_t word_boundary(bool is_boundary) {
    return add({Kind::kChoice, {sides(true, !is_boundary), sides(false, is_boundary)}});
  }

  std::uint32_t word_edge(bool is_end) { return sides(is_end, !is_end); }

  std::uint32_t sides(bool word_before, bool word_after) {
    const std::uint32_t word = add(word_chars(in_));
    return add({Kind::kSequence,
                {add({.kind = Kind::kLookbehind, .children = {word}, .negated = !word_before}),
                 add({.kind = Kind::kLookahead, .children = {word}, .negated = !word_after})}});
  }

  std::uint32_t add(RegexNode node) {
    syntax_.nodes.push_back(std::move(node));
    limits::kRegexNodes.check(syntax_.nodes.size());
    return static_cast<std::uint32_t>(syntax_.nodes.size() - 1);
  }

  /// One node serves every use of a set.
  std::uint32_t add(const CharSet& set) {
    in_.spend_on(set);
    const auto [entry, is_new] = node_of_set_.try_emplace(set);
    if (is_new) {
      entry->second =
          add({.kind = Kind::kChars, .chars = static_cast<std::uint32_t>(syntax_.sets.size())});
      syntax_.sets.push_back(set);
    }
    return entry->second;
  }

  bool sees_digit() const { return RegexCursor::is_digit(in_.peek()); }

  RegexCursor in_;
  bool is_negated_ = false;
  bool has_lone_bracket_ = false;
  std::size_t end_of_leading_flags_ = 0;
  RegexSyntax syntax_;
  std::map<CharSet, std::uint32_t> node_of_set_;
};

std::u32string decoded(std::string_view pattern) {
  limits::kRegexNodes.check(pattern.size() / 4);
  std::optional<std::u32string> chars = decode_utf8(pattern);
  if (!chars) throw ConstraintError(ErrorCode::kInvalid, "", "the regex is not valid UTF-8");
  return *std::move(chars);
}

}  // namespace

bool RegexFlags::set(char32_t letter, bool value) {
  switch (letter) {
    case 'i': ignores_case = value; return true;
    case 'm': is_multiline = value; return true;
    case 's': dot_takes_all = value; return true;
    case 'u': is_unicode = value; return true;
    case 'x': ignores_blanks = value; return true;
    default: return false;
  }
}

RegexSyntax parse_regex(std::string_view pattern, Dot dot, DisputedCases cases, WorkMeter& work) {
  const std::u32string chars = decoded(pattern);
  const RegexFlags flags{.dot_takes_all = dot == Dot::kAnyCharacter};
  RegexCursor in{chars, RegexDialect::kEcma, flags, &work, 0, cases};
  Parser ecma(in);
  in.has_foreign_brackets = true;
  const auto foreign = [&]() -> std::optional<RegexSyntax> {
    try {
      return Parser(in).parse();
    } catch (const ConstraintError& error) {
      if (error.code() == ErrorCode::kLimit) throw;
      return std::nullopt;
    }
  };
  std::optional<RegexSyntax> syntax;
  try {
    syntax = ecma.parse();
  } catch (const ConstraintError& error) {
    if (error.code() != ErrorCode::kLimit) syntax = foreign();
    if (!syntax) throw;
    return *std::move(syntax);
  }
  return ecma.has_lone_bracket() ? foreign().value_or(*std::move(syntax)) : *std::move(syntax);
}

RegexSyntax parse_regex(std::string_view pattern, RegexDialect dialect, RegexFlags flags,
                        WorkMeter& work) {
  return Parser({decoded(pattern), dialect, flags, &work}).parse();
}

}  // namespace maskwright::grammar
