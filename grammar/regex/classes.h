// The parts of a pattern that match one character: literals, escapes and bracketed classes.
#pragma once

#include "grammar/regex/cursor.h"

namespace maskwright::grammar {

/// Reads the next such part, or the dot. `is_negated` beneath a negative lookaround.
CharSet read_class(RegexCursor& in, bool is_negated);

/// What `\w` matches at the cursor.
const CharSet& word_chars(const RegexCursor& in);

}  // namespace maskwright::grammar
