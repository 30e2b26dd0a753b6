// Sorts characters into a few groups, the symbols, which patterns mostly allow or forbid whole: the
// digits, `a` to `f`, `g` to `z` and so on.
//
// A token is summed up by the set of symbols that it holds, in one word. `hello` has the two groups
// of small letters. So a single AND shows whether a token keeps to a pattern's safe symbols.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "grammar/text/char_set.h"

namespace maskwright::fsm {

/// One bit for each symbol.
using SymbolSet = std::uint64_t;
/// One bit for each ASCII letter, for patterns that tell the letters of a symbol apart.
using LetterSet = std::uint64_t;

namespace symbols {

// The "heavy" symbols, which most tokens are made of, come first.
inline constexpr SymbolSet kLowerAfterF = 1U << 0U;
inline constexpr SymbolSet kLowerToF = 1U << 1U;
inline constexpr SymbolSet kWideLetter = 1U << 2U;  ///< Beyond ASCII, and in `\p{L}`.
inline constexpr SymbolSet kUpperAfterF = 1U << 3U;
inline constexpr SymbolSet kUpperToF = 1U << 4U;
inline constexpr SymbolSet kDigit = 1U << 5U;
inline constexpr SymbolSet kSpace = 1U << 6U;
inline constexpr SymbolSet kWideSign = 1U << 7U;  ///< Beyond ASCII, and no letter or space.
inline constexpr int kHeavyCount = 8;

inline constexpr SymbolSet kWideSpace = 1U << 8U;
inline constexpr SymbolSet kWideLineBreak = 1U << 9U;
inline constexpr SymbolSet kControl = 1U << 10U;  ///< Those that are not among kSingles.
inline constexpr int kFirstSingle = 11;
/// Each of these is a symbol by itself.
inline constexpr std::string_view kSingles = "\t\n\r!\"#$%&'()*+,-./:;<=>?@[\\]^_`{|}~";
inline constexpr int kCharacterCount = kFirstSingle + kSingles.size();
inline constexpr SymbolSet kCharacters = (SymbolSet{1} << kCharacterCount) - 1;

// The rest say how a token is spelled.
inline constexpr SymbolSet kOpenWide = kCharacters + 1;    ///< It stops inside a UTF-8 sequence.
inline constexpr SymbolSet kOpenEscape = kOpenWide << 1U;  ///< It stops after a backslash.
/// The token is odd, and is always walked. It is a lone backslash, or has a needless escape or
/// an unfinished \u.
inline constexpr SymbolSet kOdd = kOpenEscape << 1U;
inline constexpr SymbolSet kOpenFirst = kOdd << 1U;  ///< It is only the start of a UTF-8 sequence.
inline constexpr SymbolSet kSpaceFirst = kOpenFirst << 1U;  ///< It starts with a wide space.
inline constexpr SymbolSet kInvalid = kSpaceFirst << 1U;    ///< It is not text in this spelling.
inline constexpr int kCount = std::bit_width(kInvalid);

inline constexpr SymbolSet kLetters = kLowerAfterF | kLowerToF | kUpperAfterF | kUpperToF;
inline constexpr SymbolSet kWide = kWideLetter | kWideSign;
inline constexpr SymbolSet kBeyondAscii = kWide | kWideSpace | kWideLineBreak;

constexpr SymbolSet of_ascii(char c) {
  if (c >= 'a' && c <= 'z') return c <= 'f' ? kLowerToF : kLowerAfterF;
  if (c >= 'A' && c <= 'Z') return c <= 'F' ? kUpperToF : kUpperAfterF;
  if (c >= '0' && c <= '9') return kDigit;
  if (c == ' ') return kSpace;
  const std::size_t single = kSingles.find(c);
  return single == std::string_view::npos ? kControl : SymbolSet{1} << (kFirstSingle + single);
}

constexpr SymbolSet of_ascii(std::string_view chars) {
  SymbolSet set = 0;
  for (const char c : chars) set |= of_ascii(c);
  return set;
}

/// Those that a JSON string has to escape.
inline constexpr SymbolSet kEscaped = kControl | of_ascii("\t\n\r\"\\");

/// Empty for any other character.
constexpr LetterSet letter(char32_t c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') ? LetterSet{1} << (c - 'A') : 0;
}

SymbolSet of(char32_t c);
/// For characters beyond ASCII.
SymbolSet of_wide(grammar::CharRange chars);

/// Calls visit(the number of its bit) for each symbol.
template <class Visit>
void for_each(SymbolSet set, Visit visit) {
  for (; set != 0; set &= set - 1) visit(std::countr_zero(set));
}

}  // namespace symbols
}  // namespace maskwright::fsm
