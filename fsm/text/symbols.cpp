#include "fsm/text/symbols.h"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "grammar/regex/unicode_properties.h"

namespace maskwright::fsm::symbols {
namespace {

using grammar::CharSet;

constexpr std::array<SymbolSet, 0x80> kOfAscii = [] {
  std::array<SymbolSet, 0x80> table{};
  for (std::size_t c = 0; c < table.size(); ++c) table[c] = of_ascii(static_cast<char>(c));
  return table;
}();

/// The characters beyond ASCII, as sorted ranges that each have one symbol.
std::vector<std::pair<grammar::CharRange, SymbolSet>> wide_ranges() {
  const CharSet letters = grammar::unicode_property("L").value();
  const CharSet& spaces = CharSet::whitespace();
  const CharSet line_breaks{grammar::CharRange{0x2028, 0x2029}};
  std::vector<std::pair<grammar::CharRange, SymbolSet>> ranges;
  const auto add = [&](const CharSet& chars, SymbolSet symbol) {
    chars.for_each_within({0x80, grammar::kLastCodePoint},
                          [&](grammar::CharRange range) { ranges.emplace_back(range, symbol); });
  };
  add(letters, kWideLetter);
  add(letters.complement().intersection(spaces.complement()), kWideSign);
  add(spaces.intersection(line_breaks.complement()), kWideSpace);
  add(line_breaks, kWideLineBreak);
  std::ranges::sort(ranges, {}, [](const auto& each) { return each.first.first; });
  return ranges;
}

}  // namespace

SymbolSet of(char32_t c) { return c < 0x80 ? kOfAscii[c] : of_wide({c, c}); }

SymbolSet of_wide(grammar::CharRange chars) {
  static const auto kRanges = wide_ranges();
  SymbolSet found = 0;
  for (auto range = std::ranges::lower_bound(kRanges, chars.first, {},
                                             [](const auto& each) { return each.first.last; });
       range != kRanges.end() && range->first.first <= chars.last && found != kBeyondAscii; ++range)
    found |= range->second;
  return found;
}

}  // namespace maskwright::fsm::symbols
