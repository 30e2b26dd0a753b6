#include "fsm/text/symbols.h"

#include <algorithm>
#include <array>
#include <utility>

#include "grammar/regex/unicode_properties.h"

namespace maskwright::fsm::symbols {
namespace {

using grammar::CharSet;

constexpr std::array<SymbolSet, 0x80> kOfAscii = [] {
  std::array<SymbolSet, 0x80> table{};
  for (std::size_t c = 0; c < table.size(); ++c) table[c] = of_ascii(static_cast<char>(c));
  return table;
}();

/// The characters of each symbol beyond ASCII. Some of the sets also have ASCII characters.
std::array<std::pair<SymbolSet, CharSet>, 4> wide_symbols() {
  const CharSet letters = grammar::unicode_property("L").value();
  const CharSet& spaces = CharSet::whitespace();
  const CharSet line_breaks{grammar::CharRange{0x2028, 0x2029}};
  return {{{kWideLetter, letters},
           {kWideSign, letters.complement().intersection(spaces.complement())},
           {kWideSpace, spaces.intersection(line_breaks.complement())},
           {kWideLineBreak, line_breaks}}};
}

}  // namespace

SymbolSet of(char32_t c) { return c < 0x80 ? kOfAscii[c] : of_wide({c, c}); }

SymbolSet of_wide(grammar::CharRange chars) {
  static const auto kWideSymbols = wide_symbols();
  SymbolSet found = 0;
  for (const auto& [symbol, set] : kWideSymbols) {
    const std::span<const grammar::CharRange> ranges = set.ranges();
    const auto range = std::ranges::lower_bound(ranges, chars.first, {}, &grammar::CharRange::last);
    if (range != ranges.end() && range->first <= chars.last) found |= symbol;
  }
  return found;
}

}  // namespace maskwright::fsm::symbols
