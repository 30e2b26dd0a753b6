// Recursive descent over ECMA-262's pattern grammar, with the depth bounded. Groups leave no trace
// and laziness is dropped, since only whether a pattern matches is of interest, not where.
#include <map>
#include <optional>
#include <string>
#include <utility>

#include "grammar/regex/syntax.h"
#include "grammar/regex/unicode_properties.h"
#include "grammar/text/spelling.h"
#include "maskwright/error.h"

namespace maskwright::grammar {
namespace {

using Kind = RegexNode::Kind;

bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
bool is_letter(char32_t c) { return (c | 0x20U) >= 'a' && (c | 0x20U) <= 'z'; }
CharSet word_chars() { return {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}}; }

std::optional<char32_t> only_char(const CharSet& set) {
  if (set.ranges().size() != 1 || set.ranges()[0].first != set.ranges()[0].last)
    return std::nullopt;
  return set.ranges()[0].first;
}

class Parser {
 public:
  Parser(std::u32string_view pattern, Dot dot) : pattern_(pattern), dot_(dot) {}

  RegexSyntax parse() && {
    syntax_.root = choice(0);
    if (!at_end()) fail("')' closes no group");
    return std::move(syntax_);
  }

 private:
  std::uint32_t choice(std::size_t depth) {
    limits::kRegexDepth.check(depth);
    RegexNode node{Kind::kChoice, {sequence(depth)}};
    while (take(U"|")) node.children.push_back(sequence(depth));
    return node.children.size() == 1 ? node.children[0] : add(std::move(node));
  }

  std::uint32_t sequence(std::size_t depth) {
    RegexNode node{Kind::kSequence};
    while (!at_end() && peek() != '|' && peek() != ')') {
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
    const std::optional<CountRange> repeats = quantifier();
    if (!repeats) return child;
    if (repeats->is_empty()) fail("the repeat's minimum is above its maximum");
    take(U"?");
    return add({.kind = Kind::kRepeat, .children = {child}, .repeats = *repeats});
  }

  std::optional<CountRange> quantifier() {
    if (take(U"*")) return CountRange{0, kUnbounded};
    if (take(U"+")) return CountRange{1, kUnbounded};
    if (take(U"?")) return CountRange{0, 1};
    const std::size_t start = at_;
    if (take(U"{") && is_digit(peek())) {
      CountRange repeats;
      repeats.min = repeats.max = number();
      if (take(U",")) repeats.max = is_digit(peek()) ? number() : kUnbounded;
      if (take(U"}")) return repeats;
    }
    at_ = start;
    return std::nullopt;
  }

  std::uint32_t number() {
    std::uint64_t value = 0;
    while (is_digit(peek()))
      value = std::min<std::uint64_t>(10 * value + (next() - '0'), kUnbounded - 1);
    return static_cast<std::uint32_t>(value);
  }

  std::uint32_t atom(std::size_t depth) {
    if (quantifier()) fail("there is nothing to repeat");
    if (take(U"\\b")) return word_boundary(true);
    if (take(U"\\B")) return word_boundary(false);
    if (take_back_reference()) return unknown_text();
    switch (const char32_t c = next()) {
      case '^': return add({Kind::kStart});
      case '$': return add({Kind::kEnd});
      case '.':
        if (dot_ == Dot::kAnyCharacter) return add(CharSet::all());
        return add(CharSet{{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}.complement());
      case '[': return add(bracket());
      case '(': return group(depth + 1);
      case '\\': return add(escape());
      default: return add(CharSet::of(c));
    }
  }

  std::uint32_t group(std::size_t depth) {
    std::optional<Kind> look;
    if (take(U"?=") || take(U"?!")) {
      look = Kind::kLookahead;
    } else if (take(U"?<=") || take(U"?<!")) {
      look = Kind::kLookbehind;
    } else if (take(U"?<") || take(U"?P<")) {
      until('>');
    } else if (!take(U"?:") && take(U"?")) {
      fail("flags and other '(?' groups are not supported", ErrorCode::kUnsupported);
    }
    const bool negated = pattern_[at_ - 1] == '!';
    is_negated_ = is_negated_ != negated;
    const std::uint32_t inside = choice(depth);
    is_negated_ = is_negated_ != negated;
    if (!take(U")")) fail("a ')' is missing");
    return look ? add({.kind = *look, .children = {inside}, .negated = negated}) : inside;
  }

  bool take_back_reference() {
    if (take(U"\\k<")) return !until('>').empty();
    const std::u32string_view escape = pattern_.substr(at_, 2);
    if (escape.size() < 2 || escape[0] != '\\' || !is_digit(escape[1]) || escape[1] == '0')
      return false;
    ++at_;
    number();
    return true;
  }

  /// No automaton can match a back-reference. Whichever narrows the pattern stands in for it: no
  /// text, or beneath a negative lookaround any text.
  std::uint32_t unknown_text() {
    syntax_.is_narrowed = true;
    return is_negated_ ? add({.kind = Kind::kRepeat, .children = {add(CharSet::all())}})
                       : add(CharSet());
  }

  std::uint32_t word_boundary(bool is_boundary) {
    const std::uint32_t word = add(word_chars());
    const auto sides = [&](bool word_before, bool word_after) {
      return add({Kind::kSequence,
                  {add({.kind = Kind::kLookbehind, .children = {word}, .negated = !word_before}),
                   add({.kind = Kind::kLookahead, .children = {word}, .negated = !word_after})}});
    };
    return add({Kind::kChoice, {sides(true, !is_boundary), sides(false, is_boundary)}});
  }

  CharSet bracket() {
    const bool negated = take(U"^");
    std::vector<CharRange> ranges;
    const auto include = [&](const CharSet& set) {
      ranges.insert(ranges.end(), set.ranges().begin(), set.ranges().end());
      limits::kRegexNodes.check(ranges.size());
    };
    while (!take(U"]")) {
      const CharSet from = bracket_atom();
      include(from);
      if (pattern_.substr(at_).starts_with(U"-]") || !take(U"-")) continue;
      const CharSet to = bracket_atom();
      const std::optional<char32_t> first = only_char(from);
      const std::optional<char32_t> last = only_char(to);
      if (first && last && *first > *last) fail("the range is out of order");
      include(to);
      // Beside a class, as in [\w-.], the hyphen is itself.
      ranges.push_back(first && last ? CharRange{*first, *last} : CharRange{'-', '-'});
    }
    const CharSet set(std::move(ranges));
    return negated ? set.complement() : set;
  }

  CharSet bracket_atom() {
    if (at_end()) fail("a ']' is missing");
    if (take(U"\\b")) return CharSet::of('\b');
    return take(U"\\") ? escape() : CharSet::of(next());
  }

  CharSet escape() {
    switch (const char32_t c = next()) {
      case 'd': return {CharRange{'0', '9'}};
      case 'D': return CharSet{CharRange{'0', '9'}}.complement();
      case 'w': return word_chars();
      case 'W': return word_chars().complement();
      case 's': return CharSet::whitespace();
      case 'S': return CharSet::whitespace().complement();
      case 'p': return property();
      case 'P': return property().complement();
      default: return CharSet::of(escaped_char(c));
    }
  }

  char32_t escaped_char(char32_t c) {
    static constexpr std::u32string_view kLetters = U"tnvfr";
    if (const std::size_t i = kLetters.find(c); i != std::u32string_view::npos) {
      return static_cast<char32_t>('\t' + i);
    }
    if (c == '0' && !is_digit(peek())) return 0;
    if (c == 'c' && is_letter(peek())) return next() % 32;
    if (c == 'x') return hex(2);
    if (c == 'u') return unicode_escape();
    if (is_digit(c)) fail("octal escapes are not supported", ErrorCode::kUnsupported);
    // Other dialects give these a meaning, as with \A or \h, so a literal would mislead.
    if (is_letter(c))
      fail(std::string("'\\") + static_cast<char>(c) + "' is not an ECMA-262 escape");
    return c;
  }

  char32_t unicode_escape() {
    if (take(U"{")) {
      char32_t c = hex(1);
      while (c <= kLastCodePoint && !take(U"}")) c = c << 4U | hex(1);
      if (c > kLastCodePoint) fail("the code point is too large");
      return c;
    }
    const char32_t unit = hex(4);
    const std::size_t after_unit = at_;
    if (is_surrogate(unit) && unit < kFirstLowSurrogate && take(U"\\u") && peek() != '{') {
      const char32_t low = hex(4);
      if (is_surrogate(low) && low >= kFirstLowSurrogate) return join_surrogates(unit, low);
    }
    at_ = after_unit;
    return unit;
  }

  char32_t hex(int digits) {
    char32_t value = 0;
    for (; digits > 0; --digits) {
      const int digit = hex_value(next());
      if (digit < 0) fail("a hexadecimal digit is missing");
      value = value << 4U | digit;
    }
    return value;
  }

  CharSet property() {
    if (!take(U"{")) fail("'\\p' needs a name in braces");
    const std::string name = until('}');
    std::optional<CharSet> set = unicode_property(name);
    if (!set) fail("'" + name + "' is not a Unicode property");
    return *std::move(set);
  }

  std::string until(char32_t closer) {
    std::string text;
    for (char32_t c = next(); c != closer; c = next()) spell(c, Spelling::kBare, text);
    return text;
  }

  std::uint32_t add(RegexNode node) {
    syntax_.nodes.push_back(std::move(node));
    limits::kRegexNodes.check(syntax_.nodes.size());
    return static_cast<std::uint32_t>(syntax_.nodes.size() - 1);
  }

  /// One node serves every use of a set.
  std::uint32_t add(const CharSet& set) {
    const auto [entry, is_new] = node_of_set_.try_emplace(set);
    if (is_new) {
      entry->second =
          add({.kind = Kind::kChars, .chars = static_cast<std::uint32_t>(syntax_.sets.size())});
      syntax_.sets.push_back(set);
    }
    return entry->second;
  }

  bool at_end() const { return at_ == pattern_.size(); }
  char32_t peek() const { return at_end() ? 0 : pattern_[at_]; }
  char32_t next() {
    if (at_end()) fail("the pattern ends too soon");
    return pattern_[at_++];
  }
  bool take(std::u32string_view text) {
    if (!pattern_.substr(at_).starts_with(text)) return false;
    at_ += text.size();
    return true;
  }

  [[noreturn]] void fail(const std::string& what, ErrorCode code = ErrorCode::kInvalid) const {
    throw ConstraintError(code, "", "regex, at character " + std::to_string(at_) + ": " + what);
  }

  std::u32string_view pattern_;
  Dot dot_;
  std::size_t at_ = 0;
  bool is_negated_ = false;
  RegexSyntax syntax_;
  std::map<CharSet, std::uint32_t> node_of_set_;
};

}  // namespace

RegexSyntax parse_regex(std::string_view pattern, Dot dot) {
  limits::kRegexNodes.check(pattern.size() / 4);
  const std::optional<std::u32string> chars = decode_utf8(pattern);
  if (!chars) throw ConstraintError(ErrorCode::kInvalid, "", "the regex is not valid UTF-8");
  return Parser(*chars, dot).parse();
}

}  // namespace maskwright::grammar
