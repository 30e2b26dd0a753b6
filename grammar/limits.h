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
inline constexpr Limit kNumberDigits{1200, "digits in a number written out in full"};
inline constexpr Limit kRegexDepth{100, "levels of nested regex groups"};
inline constexpr Limit kRegexNodes{200'000, "regex elements once repeats are written out"};
inline constexpr Limit kAutomatonStates{100'000, "states in one automaton"};
inline constexpr Limit kAutomatonCells{8'000'000, "entries in one automaton's table"};
inline constexpr Limit kSchemaDepth{200, "schemas applied in turn to one value"};
inline constexpr Limit kValueSets{500'000, "distinct combinations of schemas"};
inline constexpr Limit kRequiredCount{10'000'000, "required characters, items or properties"};
inline constexpr Limit kUnnamedProperties{256, "required properties that have no name"};
inline constexpr Limit kShortestDocument{
    200'000, "tokens in the shortest valid document, under a token budget"};
inline constexpr Limit kWork{100'000'000, "steps of compile work"};

/// Past this many alternatives for one value, the rest are dropped and a narrowing is reported.
inline constexpr std::size_t kAlternatives = 512;
/// Counts that take a state or a table row each are narrowed to this: the items of an array with
/// `contains`, and the length of a value that is long only to fail a maximum.
inline constexpr std::uint32_t kCounted = 2048;

}  // namespace limits

/// Counts the work of one compile, in steps of a few nanoseconds.
class WorkMeter {
 public:
  void spend(std::size_t steps) { limits::kWork.check(spent_ += steps); }
  std::size_t spent() const { return spent_; }

 private:
  std::size_t spent_ = 0;
};

}  // namespace maskwright::grammar
