// A plain recogniser for grammars, which judges what the automata generate.
//
// It shares only the readers with them. It is written to be read, not to be fast.
#pragma once

#include <cstddef>
#include <functional>
#include <set>
#include <string_view>
#include <vector>

#include "conformance/validator/validator.h"

namespace maskwright::grammar {
struct GrammarSyntax;
struct TokenSetSyntax;
}  // namespace maskwright::grammar

namespace maskwright::conformance {

struct RecogniserOptions {
  /// The offsets in the text, all past `start`, at which a token of the set that begins there ends.
  /// Without it, a text that might need a token reference cannot be judged.
  std::function<std::vector<std::size_t>(const grammar::TokenSetSyntax&, std::size_t start)>
      token_ends;
  /// Past this much work, which takes some seconds, the text cannot be judged.
  std::size_t most_steps = 50'000'000;
};

/// Why the recogniser may be unable to judge, for messages.
inline constexpr const char* kCausesOfDoubt =
    "it takes too many steps, or hangs on a token, or on a schema that cannot be judged";

/// Whether the grammar derives all of `text`. Bytes that are not UTF-8 match only as tokens.
/// `max_chars` is enforced, and `max_tokens` is not, since a text does not show its tokens.
Verdict derives(const grammar::GrammarSyntax& syntax, std::string_view text,
                const RecogniserOptions& options = {});

struct DerivedPrefixes {
  std::set<std::size_t> sizes;
  bool is_in_doubt = false;  ///< Whether there may be others.
  std::size_t steps = 0;
};

/// The prefixes of `text` for which derives() holds, in one pass.
DerivedPrefixes derived_prefixes(const grammar::GrammarSyntax& syntax, std::string_view text,
                                 const RecogniserOptions& options = {});

}  // namespace maskwright::conformance
