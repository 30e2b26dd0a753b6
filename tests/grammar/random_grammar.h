// Small grammars over the characters `a`, `b`, `é` and the space, with any recursion and ambiguity.
#pragma once

#include <string>
#include <vector>

#include "tests/grammar/random.h"

namespace maskwright::test {

/// Up to four rules, with groups, counts, classes and empty alternatives.
std::string random_gbnf(Random& random);

/// The same, and terminals with `&` and `~`. Half have `%ignore`.
std::string random_lark(Random& random);

/// With `%json`, tokens, lazy rules and budgets, over the characters of small documents.
std::string random_lark_with_holes(Random& random);

/// Every text of up to `length` of the characters.
std::vector<std::string> every_text(const std::vector<std::string>& characters, int length);

}  // namespace maskwright::test
