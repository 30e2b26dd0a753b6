// The dialects of regexes, and their flags.
#pragma once

#include <cstdint>
#include <string_view>

#include "grammar/base/work_meter.h"
#include "grammar/regex/syntax.h"

namespace maskwright::grammar {

enum class RegexDialect : std::uint8_t {
  /// ECMA-262's. What that does not allow is read as Python and Rust read it.
  kEcma,
  /// ECMA-262's with Rust's flags and escapes. `\d`, `\w` and `\s` are ASCII.
  kXgrammar,
  /// Classes nest and have `&&`, `--` and `~~`. `\d`, `\w` and `\s` are Unicode-wide.
  kRust,
};

struct RegexFlags {
  bool ignores_case = false;    ///< i
  bool is_multiline = false;    ///< m
  bool dot_takes_all = false;   ///< s
  bool is_unicode = true;       ///< u
  bool ignores_blanks = false;  ///< x

  /// False if no flag has this letter.
  bool set(char32_t letter, bool value);
};

/// Refuses back-references, where ECMA-262's reading would be narrowed.
/// Throws ConstraintError, without a pointer.
RegexSyntax parse_regex(std::string_view pattern, RegexDialect dialect, RegexFlags flags,
                        WorkMeter& work);

}  // namespace maskwright::grammar
