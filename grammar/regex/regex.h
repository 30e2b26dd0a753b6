// From the text of a regex to the set of strings that it matches.
#pragma once

#include <string_view>
#include <vector>

#include "grammar/regex/nfa.h"
#include "grammar/text/text_set.h"

namespace maskwright::grammar {

struct CompiledRegex {
  TextSet texts;
  /// Why `texts` is only a part of what the regex matches. Empty where it is the whole.
  std::string_view narrowing;
  std::vector<std::string_view> warnings;  ///< See RegexSyntax.
  bool ignores_case = false;
};

/// Throws ConstraintError, without a pointer.
CompiledRegex compile_regex_narrowing(std::string_view pattern, Anchoring anchoring,
                                      WorkMeter& work, Dot dot = Dot::kNoLineBreak,
                                      DisputedCases cases = DisputedCases::kLeftOut);

/// Refuses a regex that would be narrowed.
TextSet compile_regex(std::string_view pattern, Anchoring anchoring, WorkMeter& work);

}  // namespace maskwright::grammar
