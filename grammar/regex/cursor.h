// A place in a pattern, and the flags that hold there.
#pragma once

#include <string>
#include <string_view>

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

  static bool is_digit(char32_t c) { return c >= '0' && c <= '9'; }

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

  /// Skips whitespace and comments, under the flag x.
  void skip_blanks() {
    for (bool in_comment = false; flags.ignores_blanks && !at_end(); ++at) {
      in_comment = peek() == '#' || (in_comment && peek() != '\n');
      if (!in_comment && !CharSet::whitespace().contains(peek())) return;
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
