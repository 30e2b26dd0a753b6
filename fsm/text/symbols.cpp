#include "fsm/text/symbols.h"

#include <algorithm>
#include <array>

namespace maskwright::fsm::symbols {
namespace {

constexpr grammar::CharRange kLineBreaks{0x2028, 0x2029};

constexpr std::array<SymbolSet, 0x80> kOfAscii = [] {
  std::array<SymbolSet, 0x80> table{};
  for (std::size_t c = 0; c < table.size(); ++c) table[c] = of_ascii(static_cast<char>(c));
  return table;
}();

char32_t overlap(grammar::CharRange a, grammar::CharRange b) {
  const char32_t first = std::max(a.first, b.first);
  const char32_t last = std::min(a.last, b.last);
  return first <= last ? last - first + 1 : 0;
}

}  // namespace

SymbolSet of(char32_t c) { return c < 0x80 ? kOfAscii[c] : of_wide({c, c}); }

SymbolSet of_wide(grammar::CharRange chars) {
  char32_t spaces = 0;
  for (const grammar::CharRange range : grammar::CharSet::whitespace().ranges())
    spaces += overlap(chars, range);
  const char32_t line_breaks = overlap(chars, kLineBreaks);
  return (spaces <= chars.last - chars.first ? kWide : 0) |
         (spaces > line_breaks ? kWideSpace : 0) | (line_breaks > 0 ? kWideLineBreak : 0);
}

}  // namespace maskwright::fsm::symbols
