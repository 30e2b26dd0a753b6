// The syntax tree of an ECMA-262 regular expression.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "grammar/base/work_meter.h"
#include "grammar/text/char_set.h"
#include "grammar/text/text_set.h"

namespace maskwright::grammar {

struct RegexNode {
  enum class Kind : std::uint8_t {
    kChars,
    kSequence,
    kChoice,
    kRepeat,
    kStart,
    kEnd,
    kLookahead,
    kLookbehind,
  };

  Kind kind = Kind::kSequence;
  std::vector<std::uint32_t> children;  ///< Indices into RegexSyntax::nodes.
  std::uint32_t chars = 0;              ///< For kChars, an index into RegexSyntax::sets.
  CountRange repeats;                   ///< For kRepeat.
  bool negated = false;                 ///< For lookarounds.
};

struct RegexSyntax {
  std::vector<RegexNode> nodes;
  std::vector<CharSet> sets;  ///< All different.
  std::uint32_t root = 0;
  bool is_narrowed = false;   ///< It leaves out the matches that need a back-reference.
  bool ignores_case = false;  ///< In some part.
  /// One for each kind of syntax in it that Python and Rust read differently.
  std::vector<std::string_view> warnings;
};

enum class Dot : std::uint8_t { kNoLineBreak, kAnyCharacter };

/// Dialects disagree on whether `(?i)k` matches the Kelvin sign, and `(?i)s` the long s.
enum class DisputedCases : std::uint8_t { kLeftOut, kMatched };

/// Reads a pattern over code points, as the `u` flag does, but with the lenient punctuation that
/// patterns have without it: `\-`, `\_` and a lone `{` or `]` are literals. Other syntax
/// that the flag refuses, such as `(?i)` and `[[:alpha:]]`, means what it does in Python or Rust.
/// Throws ConstraintError, without a pointer.
RegexSyntax parse_regex(std::string_view pattern, Dot dot, DisputedCases cases, WorkMeter& work);

}  // namespace maskwright::grammar
