#include "fsm/vocabulary/text_tokens.h"

#include <algorithm>

namespace maskwright::fsm {
namespace {

using grammar::CharReader;
using grammar::Spelling;

constexpr std::size_t kSelectionBytes = std::size_t{32} << 20U;

std::size_t words_for(std::size_t tokens) { return (tokens + kWordBits - 1) / kWordBits; }

}  // namespace

Symbol symbol_of(char32_t c) {
  if (c >= 0x80) return grammar::CharSet::whitespace().contains(c) ? kNoSymbol : kWideSymbol;
  return c >= ' ' || c == '\t' || c == '\n' || c == '\r' ? static_cast<Symbol>(c) : kNoSymbol;
}

TokenLengths::TokenLengths(std::span<const std::string> tokens, Spelling spelling)
    : lengths_(tokens.size(), 0), unfinished_(words_for(tokens.size())) {
  std::vector<std::vector<TokenId>> by_length(1);
  for (TokenId token = 0; token < std::ssize(tokens); ++token) {
    CharReader reader;
    for (const char byte : tokens[token]) {
      if (reader.pending() == 0) ++lengths_[token];
      if (reader.feed(byte, spelling) == CharReader::Result::kRefused) break;
    }
    if (reader.pending() > 0) insert(unfinished_, token);
    by_length.resize(std::max<std::size_t>(by_length.size(), lengths_[token] + 1U));
    by_length[lengths_[token]].push_back(token);
  }
  TokenSet so_far(unfinished_.size());
  for (const std::vector<TokenId>& added : by_length) {
    for (const TokenId token : added) insert(so_far, token);
    if (sets_.empty() || !added.empty()) sets_.push_back(so_far);
    set_for_length_.push_back(static_cast<std::uint16_t>(sets_.size() - 1));
  }
}

TextTokens::TextTokens(std::span<const std::string> tokens)
    : bare_lengths_(tokens, Spelling::kBare),
      string_lengths_(tokens, Spelling::kAnyEscape),
      first_(tokens.size(), kNoSymbol),
      rest_(tokens.size()) {
  std::array<std::uint64_t, kNoSymbol> counts{};
  for (TokenId token = 0; token < std::ssize(tokens); ++token) {
    CharReader reader;
    bool is_valid = !tokens[token].empty();
    bool is_regular = true;
    Symbol first = kNoSymbol;
    for (const char byte : tokens[token]) {
      const CharReader::Result result = reader.feed(byte, Spelling::kBare);
      is_valid = result != CharReader::Result::kRefused;
      if (!is_valid) break;
      if (result == CharReader::Result::kPartial) continue;
      const Symbol symbol = symbol_of(reader.character());
      if (symbol == kNoSymbol) {
        is_regular = false;
      } else if (first == kNoSymbol) {
        first = symbol;
      } else if (!rest_[token].contains(symbol)) {
        rest_[token].insert(symbol);
        ++counts[symbol];
      }
    }
    if (!is_valid) continue;
    if (tokens[token].find('\\') != std::string::npos) with_backslash_.push_back(token);
    if (is_regular && reader.pending() == 0) {
      first_[token] = first;
    } else {
      irregular_.push_back(token);
    }
  }
  for (Symbol symbol = 0; symbol < kNoSymbol; ++symbol) {
    weights_[symbol] = static_cast<std::uint32_t>((counts[symbol] << 16U) / tokens.size());
  }
}

TextTokens::SharedSet TextTokens::select(bool by_rest, const SymbolSet& symbols) const {
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = selections_.find({by_rest, symbols}); known != selections_.end())
      return known->second;
  }
  auto selected = std::make_shared<TokenSet>(words_for(first_.size()));
  for (TokenId token = 0; token < std::ssize(first_); ++token) {
    const bool is_in = by_rest ? symbols.contains(rest_[token]) : symbols.contains(first_[token]);
    (*selected)[word_of(token)] |= is_in && first_[token] != kNoSymbol ? bit_of(token) : 0;
  }
  const std::scoped_lock lock(mutex_);
  if (selections_.size() * selected->size() * sizeof(MaskWord) > kSelectionBytes)
    selections_.clear();
  return selections_[{by_rest, symbols}] = selected;
}

}  // namespace maskwright::fsm
