// A pattern is rewritten piece by piece into RE2's syntax, with every literal as a code point, so
// that nothing keeps a meaning that only RE2 gives it. Lookarounds and back-references have no
// rewriting.
#include "conformance/validator/patterns.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>

#include "conformance/validator/text.h"

namespace maskwright::conformance {
namespace {

constexpr const char* kAnything = R"(\x{0}-\x{10FFFF})";
constexpr const char* kSpace =
    R"(\t-\r \xA0\x{1680}\x{2000}-\x{200A}\x{2028}\x{2029}\x{202F}\x{205F}\x{3000}\x{FEFF})";
constexpr const char* kNotSpace =
    R"(\x00-\x08\x0E-\x1F!-\x9F\xA1-\x{167F}\x{1681}-\x{1FFF}\x{200B}-\x{2027}\x{202A}-\x{202E})"
    R"(\x{2030}-\x{205E}\x{2060}-\x{2FFF}\x{3001}-\x{FEFE}\x{FF00}-\x{10FFFF})";

std::string literal(char32_t c) {
  std::array<char, 8> hex{};
  char* end = std::to_chars(hex.data(), hex.data() + hex.size(), std::uint32_t{c}, 16).ptr;
  return "\\x{" + std::string(hex.data(), end) + "}";
}

/// RE2 knows general categories by their short names, and scripts by their long ones.
std::string property_name(Text name) {
  static const std::map<Text, std::string> short_names = {
      {U"Letter", "L"},   {U"Lowercase_Letter", "Ll"}, {U"Uppercase_Letter", "Lu"},
      {U"Number", "N"},   {U"Decimal_Number", "Nd"},   {U"digit", "Nd"},
      {U"Mark", "M"},     {U"Punctuation", "P"},       {U"Symbol", "S"},
      {U"Separator", "Z"}};
  for (const Text prefix : {U"General_Category=", U"gc=", U"Script=", U"sc="}) take(name, prefix);
  const auto known = short_names.find(name);
  return known != short_names.end() ? known->second : std::string(name.begin(), name.end());
}

class Rewriter {
 public:
  explicit Rewriter(std::string_view pattern, bool dot_is_any = false)
      : pattern_(code_points(pattern)), rest_(pattern_), dot_is_any_(dot_is_any) {
    while (!rest_.empty() && syntax_ == Verdict::kValid) piece();
    if (open_groups_ > 0) give_up(Verdict::kInvalid);
  }

  /// The rewriting means something only if this is kValid.
  Verdict syntax() const { return syntax_; }
  const std::string& rewriting() const { return out_; }
  bool uses_unicode_tables() const { return uses_unicode_tables_; }

 private:
  void piece() {
    if (take(rest_, U"\\b")) {
      out_ += "\\b";
    } else if (take(rest_, U"\\B")) {
      out_ += "\\B";
    } else if (take(rest_, U".")) {
      out_ += dot_is_any_ ? "(?s:.)" : R"([^\n\r\x{2028}\x{2029}])";
    } else if (take(rest_, U"[")) {
      bracket();
    } else if (take(rest_, U"(")) {
      group();
    } else if (const std::optional<std::string> set = set_escape()) {
      out_ += "[" + *set + "]";
    } else if (is_digit(rest_.front()) || is_among(rest_.front(), U")^$|*+?{,}")) {
      // These mean the same to RE2, including a brace that starts no repeat.
      if (rest_.front() == ')' && --open_groups_ < 0) give_up(Verdict::kInvalid);
      if (rest_.starts_with(U"{0") && rest_.size() > 2 && is_digit(rest_[2])) give_up();
      if (rest_.starts_with(U",0") && rest_.size() > 2 && is_digit(rest_[2])) give_up();
      out_ += static_cast<char>(next());
    } else {
      out_ += literal(character());
    }
  }

  void group() {
    ++open_groups_;
    out_ += "(?:";
    if (take(rest_, U"?:") || !take(rest_, U"?")) return;
    const bool is_named = take(rest_, U"<") && !rest_.empty() && is_letter(rest_.front());
    if (!is_named) give_up();
    until('>');
  }

  void bracket() {
    const bool is_negated = take(rest_, U"^");
    std::string members;
    while (syntax_ == Verdict::kValid && !take(rest_, U"]")) members += bracket_member();
    if (members.empty()) {
      out_ += std::string(is_negated ? "[" : "[^") + kAnything + "]";
    } else {
      out_ += (is_negated ? "[^" : "[") + members + "]";
    }
  }

  /// A hyphen beside a set such as \w stands for itself.
  std::string bracket_member() {
    const std::optional<std::string> first_set = set_escape();
    std::string first = first_set ? *first_set : literal(character());
    if (rest_.starts_with(U"-]") || !take(rest_, U"-")) return first;
    const std::optional<std::string> last_set = set_escape();
    const std::string last = last_set ? *last_set : literal(character());
    return first + (first_set || last_set ? literal('-') : "-") + last;
  }

  /// An escape that stands for several characters, as members of a bracket.
  std::optional<std::string> set_escape() {
    if (rest_.size() < 2 || rest_[0] != '\\' || !is_among(rest_[1], U"dDwWsSpP")) return {};
    next();
    const char letter = static_cast<char>(next());
    if (letter == 's') return kSpace;
    if (letter == 'S') return kNotSpace;
    if (letter != 'p' && letter != 'P') return std::string{'\\', letter};
    if (!take(rest_, U"{")) give_up();
    uses_unicode_tables_ = true;
    return std::string{'\\', letter, '{'} + property_name(until('}')) + "}";
  }

  char32_t character() {
    if (!take(rest_, U"\\")) return next();
    const char32_t c = next();
    switch (c) {
      case 'b': return '\b';
      case 'f': return '\f';
      case 'n': return '\n';
      case 'r': return '\r';
      case 't': return '\t';
      case 'v': return '\v';
      case 'x': return hex(2);
      case 'u': return unicode_escape();
      default: break;
    }
    const char32_t following = rest_.empty() ? 0 : rest_.front();
    if (c == 'c' && is_letter(following)) return next() % 32;
    if (c == '0' && !is_digit(following)) return 0;
    if (is_letter_or_digit(c)) give_up();
    return c;
  }

  char32_t unicode_escape() {
    const bool is_braced = take(rest_, U"{");
    const char32_t c = hex(is_braced ? std::min<std::size_t>(rest_.find('}'), 6) : 4);
    if (is_braced && !take(rest_, U"}")) give_up();
    if (c < 0xD800 || c > 0xDFFF) return c;
    const char32_t low = c < 0xDC00 && take(rest_, U"\\u") ? hex(4) : 0;
    // Half a pair means one thing with ECMA-262's `u` flag, and another without it.
    if (low < 0xDC00 || low > 0xDFFF) give_up();
    return 0x10000 + ((c - 0xD800) << 10U) + (low - 0xDC00);
  }

  char32_t hex(std::size_t digits) {
    if (digits == 0) give_up();
    char32_t value = 0;
    for (; digits > 0; --digits) {
      if (rest_.empty() || !is_hex_digit(rest_.front())) give_up();
      const char32_t c = next();
      value = value * 16 + (is_digit(c) ? c - '0' : (c | 0x20U) - 'a' + 10);
    }
    return value;
  }

  Text until(char32_t closer) {
    const Text inside = rest_.substr(0, rest_.find(closer));
    if (inside.size() == rest_.size()) give_up();
    rest_.remove_prefix(inside.size());
    next();
    return inside;
  }

  char32_t next() {
    if (rest_.empty()) {
      give_up(Verdict::kInvalid);
      return 0;
    }
    const char32_t c = rest_.front();
    rest_.remove_prefix(1);
    return c;
  }

  void give_up(Verdict syntax = Verdict::kCannotJudge) {
    if (syntax_ == Verdict::kValid) syntax_ = syntax;
  }

  std::u32string pattern_;
  Text rest_;
  bool dot_is_any_;
  std::string out_;
  int open_groups_ = 0;
  bool uses_unicode_tables_ = false;
  Verdict syntax_ = Verdict::kValid;
};

/// RE2's tables may be older than the automata's. They agree on the characters that both have.
bool has_unassigned_character(std::string_view text) {
  static const RE2 unassigned(R"([^\pL\pM\pN\pP\pS\pZ\pC])");
  return RE2::PartialMatch(text, unassigned);
}

}  // namespace

struct Patterns::Compiled {
  // RE2's own search steps by bytes, and so would find \B inside a character.
  Compiled(std::string_view pattern, bool is_whole)
      : rewriter(pattern, is_whole),
        regex(is_whole ? "^(?:" + rewriter.rewriting() + ")$"
                       : "^(?s:.)*?(?:" + rewriter.rewriting() + ")",
              RE2::Quiet) {}

  Rewriter rewriter;
  RE2 regex;
};

Patterns::Patterns() = default;
Patterns::~Patterns() = default;

Verdict Patterns::search(std::string_view pattern, std::string_view text) {
  return test(pattern, text, /*is_whole=*/false);
}

Verdict Patterns::match_whole(std::string_view pattern, std::string_view text) {
  return test(pattern, text, /*is_whole=*/true);
}

Verdict Patterns::test(std::string_view pattern, std::string_view text, bool is_whole) {
  auto& compiled = is_whole ? whole_ : searched_;
  auto entry = compiled.find(pattern);
  if (entry == compiled.end()) {
    entry = compiled.emplace(pattern, std::make_unique<Compiled>(pattern, is_whole)).first;
  }
  const auto& [rewriter, regex] = *entry->second;
  if (rewriter.syntax() != Verdict::kValid || !regex.ok() ||
      (rewriter.uses_unicode_tables() && has_unassigned_character(text))) {
    return Verdict::kCannotJudge;
  }
  return RE2::PartialMatch(text, regex) ? Verdict::kValid : Verdict::kInvalid;
}

Verdict check_pattern_syntax(std::string_view text) {
  const Rewriter rewriter(text);
  if (rewriter.syntax() != Verdict::kValid) return rewriter.syntax();
  return RE2(rewriter.rewriting(), RE2::Quiet).ok() ? Verdict::kValid : Verdict::kCannotJudge;
}

}  // namespace maskwright::conformance
