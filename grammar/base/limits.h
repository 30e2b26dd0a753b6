// What one compile may use. Going past a limit is a ConstraintError (kLimit) that names it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string_view>

namespace maskwright::grammar {

/// The value of a count bound that the schema does not set.
inline constexpr std::uint32_t kUnbounded = std::numeric_limits<std::uint32_t>::max();

struct Limit {
  std::size_t most;
  std::string_view unit;

  /// Throws if `amount` is more than `most`.
  void check(std::size_t amount) const {
    if (amount > most) fail();
  }
  [[noreturn]] void fail() const;
};

namespace limits {

inline constexpr Limit kJsonBytes{std::size_t{64} << 20U, "bytes of JSON text"};
inline constexpr Limit kJsonDepth{1000, "levels of JSON nesting"};
inline constexpr Limit kJsonValues{2'000'000, "values in one JSON text"};
inline constexpr Limit kUriBytes{2048, "bytes in the URI of a schema"};
inline constexpr Limit kResources{50'000, "schemas with a URI of their own"};
inline constexpr Limit kNumberDigits{1200, "digits in a number written out in full"};
inline constexpr Limit kRegexDepth{100, "levels of nested regex groups"};
inline constexpr Limit kRegexNodes{200'000, "regex elements once repeats are written out"};
inline constexpr Limit kAutomatonStates{100'000, "states in one automaton"};
inline constexpr Limit kAutomatonCells{8'000'000, "entries in one automaton's table"};
inline constexpr Limit kSchemaDepth{200, "schemas applied in turn to one value"};
inline constexpr Limit kValueSets{500'000, "distinct combinations of schemas"};
inline constexpr Limit kRequiredCount{10'000'000, "required characters, items or properties"};
inline constexpr Limit kUnnamedProperties{256, "required properties that have no name"};
inline constexpr Limit kScarceProperties{
    16, "required properties with no name, where names could run out"};
inline constexpr Limit kShortestDocument{
    200'000, "tokens to be sure of a valid document, under a token budget"};
inline constexpr Limit kFormatDepth{100, "levels of nested formats in a tag"};
inline constexpr Limit kRuleStates{500'000, "states for a tag once repeats are written out"};
inline constexpr Limit kGrammarBytes{std::size_t{8} << 20U,
                                     "bytes in a grammar or a text to quote"};
inline constexpr Limit kGrammarDepth{200, "levels of nested groups in a grammar"};
inline constexpr Limit kExpressionDepth{800, "levels of nesting once terminals are written out"};
inline constexpr Limit kTerminalSize{1'000'000, "elements in a terminal once it is written out"};
inline constexpr Limit kWork{100'000'000, "steps of compile work"};
inline constexpr Limit kShortestWork{kWork.most, "steps of work to find a short valid document"};

/// Past this many alternatives for one value, the rest are dropped and a narrowing is reported.
inline constexpr std::size_t kAlternatives = 512;
/// A count that needs one state or one table row for each value is narrowed to this. Such counts
/// are the items of an array with `contains`, the length of a value that must exceed a maximum in
/// order to fail a schema, and a tag's repeats.
inline constexpr std::uint32_t kCounted = 2048;
/// Keys that the schema does not name are left out if they may need more characters than this.
inline constexpr std::uint32_t kUnnamedKeyLength = 256;
/// Inside this many open arrays and objects, a matcher allows only tokens that lead out again.
inline constexpr std::uint32_t kOutputDepth = 512;
/// Where an output can be read in more ways than this at once, a matcher keeps this many.
inline constexpr std::size_t kReadings = 256;
/// After this many tokens of whitespace in a row, a grammar allows only tokens that bring its end
/// nearer.
inline constexpr std::uint32_t kBlankTokens = 128;
/// A mask that takes more steps of work than this has only some of the tokens that are allowed. A
/// large vocabulary gets more, since the slowest masks of real constraints visit most of its
/// tokens.
constexpr std::size_t mask_work(std::size_t tokens) {
  return 18 * (tokens < 128'000 ? 128'000 : tokens);
}
/// The most bytes that are reported as forced at once.
inline constexpr std::size_t kForcedBytes = 4096;

}  // namespace limits

}  // namespace maskwright::grammar
