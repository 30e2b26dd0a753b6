// Matches ECMA-262 patterns by rewriting them, piece by piece, into RE2's syntax. Every literal is
// written as a code point, so that nothing takes on a meaning that only RE2 gives it. `\s`, for
// example, becomes the explicit list of ECMA-262's spaces.
//
// Lookarounds, back-references, possessive repeats and Rust's operations on classes cannot be
// rewritten. The verdict is then "cannot judge".
#include "conformance/validator/patterns.h"

#include <re2/re2.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <optional>
#include <vector>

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
  /// With `has_posix_brackets`, a class may start with `]` and hold names such as `[:alpha:]`.
  explicit Rewriter(std::string_view pattern, bool dot_is_any = false,
                    bool has_posix_brackets = false)
      : has_posix_brackets_(has_posix_brackets), scopes_{{.dot_is_any = dot_is_any}} {
    const std::u32string points = code_points(pattern);
    for (rest_ = points; !rest_.empty() && syntax_ == Verdict::kValid;) piece();
    rest_ = {};
    if (scopes_.size() > 1) give_up(Verdict::kInvalid);
  }

  /// The rewriting means something only if this is kValid.
  Verdict syntax() const { return syntax_; }
  const std::string& rewriting() const { return out_; }
  bool uses_unicode_tables() const { return uses_unicode_tables_; }
  /// Whether it has syntax that ECMA-262 has not.
  bool is_foreign() const { return is_foreign_; }
  bool has_stray_bracket() const { return has_stray_bracket_; }
  bool ignores_case() const { return ignores_case_; }
  /// Under Python's flags u and a, the rewriting holds only for plain ASCII text.
  bool has_python_classes() const { return has_python_classes_; }

 private:
  /// The flags that the rewriter applies itself, and does not pass to RE2.
  struct Scope {
    bool dot_is_any = false;
    bool is_verbose = false;
    bool is_python = false;
  };

  void piece() {
    if (skip_comment() || anchor() || count()) return;
    has_stray_bracket_ = has_stray_bracket_ || rest_.front() == ']';
    if (take(rest_, U".")) {
      const char* line = scopes_.back().is_python ? R"([^\n])" : R"([^\n\r\x{2028}\x{2029}])";
      out_ += scopes_.back().dot_is_any ? "(?s:.)" : line;
    } else if (take(rest_, U")")) {
      if (scopes_.size() == 1) return give_up(Verdict::kInvalid);
      scopes_.pop_back();
      out_ += ")";
    } else if (take(rest_, U"[")) {
      bracket();
    } else if (take(rest_, U"(")) {
      group();
    } else if (const std::optional<std::string> set = set_escape()) {
      out_ += "[" + *set + "]";
    } else if (is_among(rest_.front(), U"^$|*+?")) {
      out_ += static_cast<char>(next());
    } else {
      out_ += literal(character());
    }
  }

  bool skip_comment() {
    if (take(rest_, U"(?#")) {
      is_foreign_ = true;
      until(')');
      return true;
    }
    if (!scopes_.back().is_verbose || !is_among(rest_.front(), U"# \t\n\v\f\r")) return false;
    rest_.remove_prefix(rest_.front() == '#' ? std::min(rest_.find('\n'), rest_.size()) : 1);
    return true;
  }

  bool anchor() {
    if (rest_.size() < 2 || rest_[0] != '\\' || !is_among(rest_[1], U"bBAzZ")) return false;
    next();
    const char letter = static_cast<char>(next());
    is_foreign_ = is_foreign_ || !is_among(letter, U"bB");
    if (letter == 'b' && (rest_.starts_with(U"{start") || rest_.starts_with(U"{end"))) give_up();
    out_ += {'\\', letter == 'Z' ? 'z' : letter};
    return true;
  }

  /// A repeat in braces. It may lack its minimum, and may have spaces unless it is Python's.
  bool count() {
    static const RE2 form(R"(\{ *(\d*) *(,?) *(\d*) *\})");
    const std::size_t end = rest_.find_first_not_of(U"0123456789, ", 1);
    if (rest_.front() != '{' || end == Text::npos || rest_[end] != '}') return false;
    const std::string braces(rest_.begin(), rest_.begin() + end + 1);
    const bool has_spaces = braces.find(' ') != std::string::npos;
    std::string least;
    std::string comma;
    std::string most;
    if (!RE2::FullMatch(braces, form, &least, &comma, &most) ||
        (comma.empty() && (least.empty() || !most.empty())) ||
        (has_spaces && scopes_.back().is_python))
      return false;
    is_foreign_ = is_foreign_ || least.empty() || has_spaces;
    for (const std::string& number : {least, most}) {
      if (number.size() > 1 && number[0] == '0') give_up();  // RE2 would take it for text.
    }
    out_ += "{" + (least.empty() ? "0" : least) + comma + most + "}";
    rest_.remove_prefix(braces.size());
    return true;
  }

  void group() {
    const bool has_flags = rest_.size() > 1 && rest_[0] == '?' && is_among(rest_[1], U"-aimsuxU");
    if (has_flags) return flags();
    scopes_.push_back(scopes_.back());
    out_ += "(?:";
    if (take(rest_, U"?:") || !take(rest_, U"?")) return;
    is_foreign_ = take(rest_, U"P") || is_foreign_;
    const bool is_named =
        take(rest_, U"<") && !rest_.empty() && (is_letter(rest_.front()) || rest_.front() == '_');
    if (!is_named) give_up();
    until('>');
  }

  void flags() {
    is_foreign_ = true;
    next();
    Scope scope = scopes_.back();
    std::string for_re2;
    bool is_on = true;
    char32_t letter = next();
    for (; is_among(letter, U"-aimsuxU"); letter = next()) {
      is_on = is_on && letter != '-';
      if (letter == 's') scope.dot_is_any = is_on;
      if (letter == 'x') scope.is_verbose = is_on;
      if (letter == 'a' || letter == 'u')
        scope.is_python = has_python_classes_ = has_posix_brackets_ = true;
      if (letter == 'i') ignores_case_ = true;
      if (letter == 'i' || letter == 'm')
        for_re2.append(is_on ? "(?" : "(?-").append({static_cast<char>(letter), ')'});
    }
    if (letter == ':') {
      scopes_.push_back(scope);
      out_ += "(?:";
    } else if (letter == ')') {
      scopes_.back() = scope;
    } else {
      give_up();
    }
    out_ += for_re2;
  }

  void bracket() {
    const bool is_negated = take(rest_, U"^");
    std::string members;
    if (has_posix_brackets_ && rest_.starts_with(']')) members = bracket_member();
    while (syntax_ == Verdict::kValid && !take(rest_, U"]")) members += bracket_member();
    if (members.empty()) {
      out_ += std::string(is_negated ? "[" : "[^") + kAnything + "]";
    } else {
      out_ += (is_negated ? "[^" : "[") + members + "]";
    }
  }

  /// A hyphen beside a set such as \w stands for itself.
  std::string bracket_member() {
    for (const Text operation : {U"&&[", U"--[", U"~~["}) {
      if (has_posix_brackets_ && rest_.substr(0, 4).find(operation) != Text::npos) give_up();
    }
    const std::optional<std::string> first_set = bracket_set();
    std::string first = first_set ? *first_set : literal(character());
    if (rest_.starts_with(U"-]") || !take(rest_, U"-")) return first;
    const std::optional<std::string> last_set = bracket_set();
    const std::string last = last_set ? *last_set : literal(character());
    return first + (first_set || last_set ? literal('-') : "-") + last;
  }

  std::optional<std::string> bracket_set() {
    static const RE2 posix(
        R"((\[:\^?(?:alnum|alpha|ascii|blank|cntrl|digit|graph|lower|print|punct|space|upper|word|xdigit):\]))");
    if (!has_posix_brackets_ || !rest_.starts_with(U"[:")) return set_escape();
    std::string name;
    for (const char32_t c : rest_.substr(0, rest_.find(']') + 1))
      name += c < 0x80 ? static_cast<char>(c) : '?';
    if (!RE2::FullMatch(name, posix)) return std::nullopt;
    rest_.remove_prefix(name.size());
    return name;
  }

  /// An escape that stands for several characters, as members of a bracket.
  std::optional<std::string> set_escape() {
    if (rest_.size() < 2 || rest_[0] != '\\' || !is_among(rest_[1], U"dDwWsSpP")) return {};
    next();
    const char letter = static_cast<char>(next());
    if (letter == 's') return kSpace;
    if (letter == 'S') return kNotSpace;
    if (letter != 'p' && letter != 'P') return std::string{'\\', letter};
    uses_unicode_tables_ = true;
    if (!take(rest_, U"{")) {
      is_foreign_ = true;
      return std::string{'\\', letter, '{'} + property_name(std::u32string(1, next())) + "}";
    }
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
      case 'x': return rest_.starts_with('{') ? foreign(unicode_escape()) : hex(2);
      case 'u': return unicode_escape();
      case 'a': return foreign('\a');
      case 'U': return foreign(rest_.starts_with('{') ? unicode_escape() : hex(8));
      default: break;
    }
    const char32_t following = rest_.empty() ? 0 : rest_.front();
    if (c == 'c' && is_letter(following)) return next() % 32;
    if (c == '0' && !is_digit(following)) return 0;
    const auto digits = std::min(rest_.find_first_not_of(U"01234567"), rest_.size());
    if (c == '0' || (is_among(c, U"123") && digits >= 2)) {
      char32_t value = c - '0';
      for (std::size_t i = 0; i < std::min<std::size_t>(digits, 2); ++i)
        value = value * 8 + (next() - '0');
      return foreign(value);
    }
    if (is_letter_or_digit(c)) give_up();
    return c;
  }

  char32_t foreign(char32_t c) {
    is_foreign_ = true;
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

  Text rest_;
  bool has_posix_brackets_;
  std::vector<Scope> scopes_;  // The whole pattern's, and each open group's.
  std::string out_;
  bool is_foreign_ = false;
  bool has_stray_bracket_ = false;
  bool ignores_case_ = false;
  bool has_python_classes_ = false;
  bool uses_unicode_tables_ = false;
  Verdict syntax_ = Verdict::kValid;
};

/// Reads brackets as ECMA-262 does. If that gives an error or a stray `]`, and POSIX's brackets do
/// better, those are used.
Rewriter rewritten(std::string_view pattern, bool dot_is_any) {
  Rewriter ecma(pattern, dot_is_any);
  if (ecma.syntax() == Verdict::kValid && !ecma.has_stray_bracket()) return ecma;
  Rewriter posix(pattern, dot_is_any, true);
  return posix.syntax() == Verdict::kInvalid ? ecma : posix;
}

/// Whether dialects, or the rewriting and the pattern, may disagree on the text.
bool is_disputed(const Rewriter& rewriter, std::string_view text) {
  static const RE2 odd_case(R"([\x{17F}\x{212A}])");
  static const RE2 not_plain(R"([^\x00-\x1B -\x7F])");
  return (rewriter.ignores_case() && RE2::PartialMatch(text, odd_case)) ||
         (rewriter.has_python_classes() && RE2::PartialMatch(text, not_plain));
}

/// RE2's tables may be older than the automata's. They agree on the characters that both have.
bool has_unassigned_character(std::string_view text) {
  static const RE2 unassigned(R"([^\pL\pM\pN\pP\pS\pZ\pC])");
  return RE2::PartialMatch(text, unassigned);
}

}  // namespace

struct Patterns::Compiled {
  // RE2's own search steps by bytes, and so would find \B inside a character.
  Compiled(std::string_view pattern, bool is_whole)
      : rewriter(rewritten(pattern, is_whole)),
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
  if (rewriter.syntax() != Verdict::kValid || !regex.ok() || is_disputed(rewriter, text) ||
      (rewriter.uses_unicode_tables() && has_unassigned_character(text))) {
    return Verdict::kCannotJudge;
  }
  return RE2::PartialMatch(text, regex) ? Verdict::kValid : Verdict::kInvalid;
}

Verdict check_pattern_syntax(std::string_view text) {
  const Rewriter rewriter(text);
  if (rewriter.syntax() != Verdict::kValid) return rewriter.syntax();
  return !rewriter.is_foreign() && RE2(rewriter.rewriting(), RE2::Quiet).ok()
             ? Verdict::kValid
             : Verdict::kCannotJudge;
}

}  // namespace maskwright::conformance
