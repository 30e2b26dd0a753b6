// A place in a pattern, and the flags that hold there.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/regex/dialect.h"
#include "grammar/text/spelling.h"
#include "maskwright/error.h"

namespace maskwright::grammar {

struct RegexCursor {
  std::u32string_view pattern;
  RegexDialect dialect;
  RegexFlags flags;
  WorkMeter* work = nullptr;
  std::size_t at = 0;
  DisputedCases cases = DisputedCases::kLeftOut;

  // The rest are for RegexDialect::kEcma.

  /// Whether a class may start with `]`, and hold `[:alpha:]` or `&&[a]`.
  bool has_foreign_brackets = false;
  /// Python's flag u or a, if one was given. `.`, `\d`, `\s` and `\w` are then Python's.
  char32_t python_flag = 0;
  std::vector<std::string_view> warnings;

  void warn(std::string_view reason) {
    if (is_ecma() && std::ranges::count(warnings, reason) == 0) warnings.push_back(reason);
  }

  static bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }
  static bool is_octal_digit(char32_t c) { return c >= '0' && c <= '7'; }

  bool is_ecma() const { return dialect == RegexDialect::kEcma; }
  bool is_rust() const { return dialect == RegexDialect::kRust; }

  bool at_end() const { return at == pattern.size(); }
  bool sees(std::u32string_view text) const { return pattern.substr(at).starts_with(text); }
  char32_t peek() const { return at_end() ? 0 : pattern[at]; }
  char32_t next() {
    if (at_end()) fail("the pattern ends too soon");
    return pattern[at++];
  }
  bool take(std::u32string_view text) {
    if (!sees(text)) return false;
    at += text.size();
    return true;
  }

  /// Takes the closer too.
  std::string until(char32_t closer) {
    std::string text;
    for (char32_t c = next(); c != closer; c = next()) spell(c, Spelling::kBare, text);
    return text;
  }

  /// Skips Python's `(?#comments)`, and under the flag x whitespace and comments to a line's end.
  void skip_blanks() {
    for (bool in_comment = false; !at_end();) {
      if (!in_comment && is_ecma() && take(U"(?#")) {
        until(')');
        continue;
      }
      if (!flags.ignores_blanks) return;
      in_comment = peek() == '#' || (in_comment && peek() != '\n');
      if (!in_comment && !CharSet::whitespace().contains(peek())) return;
      ++at;
    }
  }

  /// A short escape can stand for hundreds of ranges.
  void spend_on(const CharSet& set) const {
    if (work != nullptr) work->spend(set.ranges().size_bytes());
  }

  [[noreturn]] void fail(const std::string& what, ErrorCode code = ErrorCode::kInvalid) const {
    throw ConstraintError(code, "", "regex, at character " + std::to_string(at) + ": " + what);
  }
};

}  // namespace maskwright::grammar
