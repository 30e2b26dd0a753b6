// Reads the parts of a pattern that match one character.
//
// Under the flag i, a class gains the other cases of its characters before it is negated. Dialects
// disagree on whether `k` then matches the Kelvin sign, so we allow only what all of them match:
// `(?i)k` is `[kK]`, and `(?i)[^k]` leaves out all three. To do that, each part is told by
// `is_negated` whether it will be negated.
#include "grammar/regex/classes.h"

#include <array>
#include <optional>
#include <utility>

#include "grammar/regex/unicode_properties.h"

namespace maskwright::grammar {
namespace {

bool is_letter(char32_t c) { return (c | 0x20U) >= 'a' && (c | 0x20U) <= 'z'; }

std::optional<char32_t> only_char(const CharSet& set) {
  if (set.ranges().size() != 1 || set.ranges()[0].first != set.ranges()[0].last)
    return std::nullopt;
  return set.ranges()[0].first;
}

CharSet either(const CharSet& a, const CharSet& b) {
  std::vector ranges(a.ranges().begin(), a.ranges().end());
  ranges.insert(ranges.end(), b.ranges().begin(), b.ranges().end());
  return CharSet(std::move(ranges));
}

CharSet without(const CharSet& a, const CharSet& b) {
  return either(a.complement(), b).complement();
}

CharSet any_of_properties(std::initializer_list<std::string_view> names) {
  CharSet set;
  for (const std::string_view name : names)
    set = either(set, unicode_property(name).value_or(CharSet()));
  return set;
}

bool is_unicode_wide(const RegexCursor& in) {
  return in.python_flag == 'u' || (in.is_rust() && in.flags.is_unicode);
}

CharSet digit_chars(const RegexCursor& in) {
  if (!is_unicode_wide(in)) return {CharRange{'0', '9'}};
  static const CharSet wide = any_of_properties({"Nd"});
  return wide;
}

CharSet space_chars(const RegexCursor& in) {
  if (in.is_ecma() && in.python_flag == 0) return CharSet::whitespace();
  if (!is_unicode_wide(in)) return {{'\t', '\r'}, {' ', ' '}};
  static const CharSet wide = any_of_properties({"White_Space"});
  return in.is_rust() ? wide : either(wide, {CharRange{0x1C, 0x1F}});
}

struct PosixClass {
  std::u32string_view name;
  std::u32string_view bounds;  ///< The first and the last character of each range.
};

constexpr std::array<PosixClass, 14> kPosixClasses{{
    {U"alnum:]", U"09AZaz"},
    {U"alpha:]", U"AZaz"},
    {U"ascii:]", {U"\0\x7F", 2}},
    {U"blank:]", U"\t\t  "},
    {U"cntrl:]", {U"\0\x1F\x7F\x7F", 4}},
    {U"digit:]", U"09"},
    {U"graph:]", U"!~"},
    {U"lower:]", U"az"},
    {U"print:]", U" ~"},
    {U"punct:]", U"!/:@[`{~"},
    {U"space:]", U"\t\r  "},
    {U"upper:]", U"AZ"},
    {U"word:]", U"09AZ__az"},
    {U"xdigit:]", U"09AFaf"},
}};

class ClassReader {
 public:
  explicit ClassReader(RegexCursor& in) : in_(in) {}

  CharSet read(bool is_negated) {
    if (in_.take(U".")) return dot();
    if (in_.take(U"[")) return bracket(is_negated, 0);
    const Item item = character_or_escape(is_negated);
    return item.is_folded ? item.set : folded(item.set, is_negated);
  }

 private:
  struct Item {
    CharSet set;
    bool is_folded = false;
  };

  CharSet dot() const {
    if (in_.flags.dot_takes_all) return CharSet::all();
    if (!in_.is_ecma() || in_.python_flag != 0) return CharSet::of('\n').complement();
    return CharSet{{'\n', '\n'}, {'\r', '\r'}, {0x2028, 0x2029}}.complement();
  }

  CharSet folded(const CharSet& set, bool is_negated) const {
    if (!in_.flags.ignores_case) return set;
    if (in_.python_flag == 'a') {
      const CharSet ascii = set.intersection({CharRange{0, 0x7F}});
      return either(set, with_other_cases(ascii, Folding::kAsciiApart, *in_.work));
    }
    const bool is_full = is_negated != (in_.cases == DisputedCases::kMatched);
    return with_other_cases(set, is_full ? Folding::kFull : Folding::kAsciiApart, *in_.work);
  }

  CharSet bracket(bool is_negated, std::size_t depth) {
    limits::kRegexDepth.check(depth);
    const bool negates = in_.take(U"^");
    is_negated = is_negated != negates;
    CharSet set = items(is_negated, depth, in_.is_rust() || in_.has_foreign_brackets);
    while (!in_.take(U"]")) {
      const char32_t operation = in_.next();
      in_.next();
      in_.warn(
          "'&&', '--' and '~~' before a '[' combine classes as in Rust; Python has no such syntax");
      const CharSet other = items(is_negated != (operation == '-'), depth, false);
      in_.spend_on(set);
      if (operation == '~') {
        set = either(without(set, other), without(other, set));
      } else {
        set = without(set, operation == '&' ? other.complement() : other);
      }
    }
    return negates ? set.complement() : set;
  }

  bool at_end_of_items() {
    skip_blanks();
    if (in_.sees(U"]")) return true;
    if (in_.is_rust()) return in_.sees(U"&&") || in_.sees(U"--") || in_.sees(U"~~");
    return in_.has_foreign_brackets && (in_.sees(U"&&[") || in_.sees(U"--[") || in_.sees(U"~~["));
  }

  void skip_blanks() {
    if (!in_.is_ecma()) return in_.skip_blanks();
    if (in_.flags.ignores_blanks && (in_.sees(U" ") || in_.sees(U"#")))
      in_.warn("under the flag x, a class keeps its spaces and '#' as in Python; Rust drops them");
  }

  /// In Python and Rust a class is never empty, so its first character may be a `]`.
  CharSet items(bool is_negated, std::size_t depth, bool needs_one) {
    std::vector<CharRange> ranges;
    std::vector<CharRange> folded_ranges;
    const auto include = [&](const Item& item) {
      std::vector<CharRange>& into = item.is_folded ? folded_ranges : ranges;
      into.insert(into.end(), item.set.ranges().begin(), item.set.ranges().end());
      in_.spend_on(item.set);
      limits::kRegexNodes.check(ranges.size() + folded_ranges.size());
    };
    for (; !at_end_of_items() || needs_one; needs_one = false) {
      const Item from = bracket_item(is_negated, depth);
      include(from);
      if (at_end_of_items() || in_.sees(U"-]") || !in_.take(U"-")) continue;
      skip_blanks();
      const Item to = bracket_item(is_negated, depth);
      const std::optional<char32_t> first = only_char(from.set);
      const std::optional<char32_t> last = only_char(to.set);
      if (first && last && *first > *last) in_.fail("the range is out of order");
      include(to);
      // Beside a class, as in [\w-.], the hyphen is itself.
      ranges.push_back(first && last ? CharRange{*first, *last} : CharRange{'-', '-'});
    }
    return either(folded(CharSet(std::move(ranges)), is_negated),
                  CharSet(std::move(folded_ranges)));
  }

  Item bracket_item(bool is_negated, std::size_t depth) {
    if (in_.at_end()) in_.fail("a ']' is missing");
    if (in_.take(U"\\b")) return {CharSet::of('\b')};
    const bool may_nest = in_.is_rust() || in_.has_foreign_brackets;
    const bool is_operand = follows_operator();
    if (!may_nest || !in_.take(U"[")) return character_or_escape(is_negated);
    if (std::optional<CharSet> named = posix_class(is_negated)) {
      in_.warn("a POSIX class such as [:alpha:] is read as in Rust; Python takes it literally");
      return {*std::move(named), true};
    }
    if (in_.is_rust() || is_operand) return {bracket(is_negated, depth + 1), true};
    in_.warn("a '[' in a class is itself, as in Python; in Rust it opens another class");
    return {CharSet::of('[')};
  }

  bool follows_operator() const {
    const std::u32string_view before = in_.pattern.substr(0, in_.at);
    return before.ends_with(U"&&") || before.ends_with(U"--") || before.ends_with(U"~~");
  }

  std::optional<CharSet> posix_class(bool is_negated) {
    const std::size_t start = in_.at;
    if (!in_.take(U":")) return std::nullopt;
    const bool negates = in_.take(U"^");
    for (const auto& [name, bounds] : kPosixClasses) {
      if (!in_.take(name)) continue;
      std::vector<CharRange> ranges;
      for (std::size_t i = 0; i < bounds.size(); i += 2)
        ranges.push_back({bounds[i], bounds[i + 1]});
      const CharSet set = folded(CharSet(std::move(ranges)), is_negated != negates);
      return negates ? set.complement() : set;
    }
    in_.at = start;
    return std::nullopt;
  }

  Item character_or_escape(bool is_negated) {
    if (!in_.take(U"\\")) return {CharSet::of(in_.next())};
    switch (const char32_t c = in_.next()) {
      case 'd': return {digit_chars(in_), true};
      case 'D': return {digit_chars(in_).complement(), true};
      case 'w': return {word_chars(in_), true};
      case 'W': return {word_chars(in_).complement(), true};
      case 's': return {space_chars(in_), true};
      case 'S': return {space_chars(in_).complement(), true};
      case 'p': return {folded(property(), is_negated), true};
      case 'P': return {folded(property(), !is_negated).complement(), true};
      default: return {CharSet::of(escaped_char(c))};
    }
  }

  char32_t escaped_char(char32_t c) {
    static constexpr std::u32string_view kLetters = U"tnvfr";
    if (const std::size_t i = kLetters.find(c); i != std::u32string_view::npos) {
      return static_cast<char32_t>('\t' + i);
    }
    if (c == 'a') return '\a';
    if ((c == 'x' || c == 'U') && in_.take(U"{")) return braced_hex();
    if (c == 'U') return code_point(hex(8));
    if (c == '0' && !RegexCursor::is_digit(in_.peek())) return 0;
    if (c == 'c' && is_letter(in_.peek())) return in_.next() % 32;
    if (c == 'x') return hex(2);
    if (c == 'u') return unicode_escape();
    if (RegexCursor::is_digit(c)) return octal(c);
    // Other dialects give these a meaning, as with \h or \Q, so a literal would mislead.
    if (is_letter(c))
      in_.fail(std::string("'\\") + static_cast<char>(c) + "' is not a known escape");
    return c;
  }

  /// As in Python, it has up to three digits.
  char32_t octal(char32_t first) {
    if (!in_.is_ecma()) in_.fail("octal escapes are not supported", ErrorCode::kUnsupported);
    char32_t value = first - '0';
    for (int more = 2; more > 0 && RegexCursor::is_octal_digit(in_.peek()); --more)
      value = 8 * value + (in_.next() - '0');
    if (!RegexCursor::is_octal_digit(first) || value > 0xFF)
      in_.fail("an octal escape is from \\0 to \\377");
    return value;
  }

  char32_t unicode_escape() {
    if (in_.take(U"{")) return braced_hex();
    const char32_t unit = hex(4);
    const std::size_t after_unit = in_.at;
    if (is_surrogate(unit) && unit < kFirstLowSurrogate && in_.take(U"\\u") && in_.peek() != '{') {
      const char32_t low = hex(4);
      if (is_surrogate(low) && low >= kFirstLowSurrogate) return join_surrogates(unit, low);
    }
    in_.at = after_unit;
    return unit;
  }

  char32_t braced_hex() {
    char32_t c = hex(1);
    while (c <= kLastCodePoint && !in_.take(U"}")) c = c << 4U | hex(1);
    return code_point(c);
  }

  char32_t code_point(char32_t c) const {
    if (c > kLastCodePoint) in_.fail("the code point is too large");
    return c;
  }

  char32_t hex(int digits) {
    char32_t value = 0;
    for (; digits > 0; --digits) {
      const int digit = hex_value(in_.next());
      if (digit < 0) in_.fail("a hexadecimal digit is missing");
      value = value << 4U | digit;
    }
    return value;
  }

  CharSet property() {
    std::string name;
    if (in_.take(U"{")) {
      name = in_.until('}');
    } else {
      spell(in_.next(), Spelling::kBare, name);
    }
    std::optional<CharSet> set = in_.is_ecma() ? unicode_property(name) : std::nullopt;
    if (!set) set = loose_unicode_property(name, *in_.work);
    if (!set) in_.fail("'" + name + "' is not a Unicode property");
    return *std::move(set);
  }

  RegexCursor& in_;
};

}  // namespace

CharSet read_class(RegexCursor& in, bool is_negated) { return ClassReader(in).read(is_negated); }

const CharSet& word_chars(const RegexCursor& in) {
  static const CharSet ascii{{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}};
  if (!is_unicode_wide(in)) return ascii;
  if (!in.is_rust()) {
    static const CharSet pythons = either(ascii, any_of_properties({"L", "N"}));
    return pythons;
  }
  static const CharSet wide = any_of_properties({"Alphabetic", "M", "Nd", "Pc", "Join_Control"});
  return wide;
}

}  // namespace maskwright::grammar
