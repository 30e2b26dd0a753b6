#include "fsm/text/text_tokens.h"

#include <algorithm>
#include <functional>
#include <ranges>

namespace maskwright::fsm {
namespace {

using grammar::CharReader;
using grammar::Spelling;

constexpr std::size_t kSelectionBytes = std::size_t{32} << 20U;
constexpr SymbolSet kHeavy = (SymbolSet{1} << symbols::kHeavyCount) - 1;

struct TokenSymbols {
  SymbolSet first = 0;
  LaterText later;

  void add(SymbolSet symbol) { (first == 0 ? first : later.symbols) |= symbol; }
};

TokenSymbols symbols_of(std::string_view token, Spelling spelling) {
  TokenSymbols found;
  CharReader reader;
  for (const char byte : token) {
    const CharReader::Result result = reader.feed(byte, spelling);
    if (result == CharReader::Result::kRefused) return {0, {symbols::kInvalid}};
    if (result == CharReader::Result::kComplete) {
      const char32_t c = reader.character();
      if (found.first != 0) {
        found.later.letters |= symbols::letter(c);
        if (c >= 0x80) found.later.add({.wide = {c, c}});
      }
      found.add(symbols::of(c));
    }
    if (!reader.is_canonical()) found.later.symbols |= symbols::kOdd;
  }
  if (reader.in_escape()) {
    found.add(reader.pending() == 1 ? symbols::kOpenEscape : symbols::kOpenEscape | symbols::kOdd);
  } else if (reader.pending() > 0) {
    found.later.symbols |= found.first == 0 ? symbols::kOpenFirst : symbols::kOpenWide;
  }
  if ((found.first & symbols::kBeyondAscii & ~symbols::kWide) != 0)
    found.later.symbols |= symbols::kSpaceFirst;
  // So that a first byte beyond ASCII stands for only two symbols. Either of them would do.
  if ((found.later.symbols & (symbols::kOpenFirst | symbols::kSpaceFirst)) != 0)
    found.first = symbols::kWideLetter;
  return found;
}

}  // namespace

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
    by_length_.insert(by_length_.end(), added.begin(), added.end());
    longer_.push_back(tokens.size() - by_length_.size());
    if (sets_.empty() || !added.empty()) sets_.push_back(so_far);
    set_for_length_.push_back(static_cast<std::uint16_t>(sets_.size() - 1));
  }
}

std::span<const TokenId> TokenLengths::within(grammar::CountRange lengths) const {
  if (lengths.is_empty()) return {};
  const std::size_t from_least =
      lengths.min == 0 ? by_length_.size() : count_longer(lengths.min - 1);
  return std::span(by_length_).last(from_least).first(from_least - count_longer(lengths.max));
}

TextTokens::TextTokens(std::span<const std::string> tokens, const TokenTrie& trie,
                       Spelling spelling)
    : spelling_(spelling),
      lengths_(tokens, spelling),
      regular_(words_for(tokens.size())),
      by_first_(regular_.size()),
      by_later_(regular_.size()) {
  std::vector<LaterText> later(tokens.size());
  for (TokenId token = 0; token < std::ssize(tokens); ++token) {
    const TokenSymbols found = symbols_of(tokens[token], spelling);
    later[token] = found.later;
    later[token].longest = static_cast<std::uint16_t>(lengths_.of(token));
    if (found.first == 0) continue;
    if ((found.first & first_symbols(tokens[token][0])) != 0 &&
        (found.later.symbols & symbols::kOdd) == 0) {
      index(token, found.first, found.later.symbols);
    } else {
      later[token].symbols |= symbols::kOdd;
    }
  }
  all_.emplace(trie, later);
  index_rare_symbols(tokens, later);
  if (spelling != Spelling::kBare) select_common_classes();
}

void TextTokens::index(TokenId token, SymbolSet first, SymbolSet later) {
  insert(regular_, token);
  by_first_.add(first, token);
  by_later_.add(later, token);
  ++first_counts_[std::countr_zero(first)];
  symbols::for_each(later & symbols::kCharacters, [&](int symbol) { ++later_counts_[symbol]; });
}

void TextTokens::index_rare_symbols(std::span<const std::string> tokens,
                                    std::span<const LaterText> later) {
  std::vector<std::vector<TokenTrie::Entry>> entries(symbols::kCount);
  for (const TokenId token : all().trie().tokens()) {
    symbols::for_each(later[token].symbols, [&](int symbol) {
      if (++holder_counts_[symbol] <= kMostRare) entries[symbol].push_back({tokens[token], token});
    });
  }
  for (int symbol = 0; symbol < symbols::kCount; ++symbol) {
    if (holder_counts_[symbol] <= kMostRare) holder_tries_[symbol] = TokenTrie(entries[symbol]);
    holders_.emplace_back(holder_tries_[symbol], later);
  }
}

/// Letters or hexadecimal digits in either case, alone or with what identifiers put between them.
void TextTokens::select_common_classes() const {
  constexpr SymbolSet kExtras = symbols::kDigit | symbols::of_ascii("_-.");
  for (const std::string_view letters : {"az", "AZ", "azAZ", "a", "A", "aA"}) {
    for (SymbolSet extras = kExtras;; extras = (extras - 1) & kExtras) {
      const SymbolSet chars = symbols::of_ascii(letters) | extras;
      select(chars, chars);
      if (extras == 0) break;
    }
  }
}

SymbolSet TextTokens::first_symbols(std::uint8_t byte) const {
  if (byte >= 0x80) return symbols::kWide;
  if (spelling_ == Spelling::kBare) return symbols::of(byte);
  if (byte == '\\') return symbols::kEscaped;
  return byte < ' ' || byte == '"' ? 0 : symbols::of(byte);
}

std::size_t TextTokens::sum(const Counts& counts, SymbolSet set) {
  std::size_t count = 0;
  symbols::for_each(set, [&](int symbol) { count += counts[symbol]; });
  return count;
}

void TextTokens::TokensBySymbol::add(SymbolSet held, TokenId token) {
  symbols::for_each(held & kHeavy, [&](int symbol) { insert(sets_[symbol], token); });
  symbols::for_each(held & ~kHeavy, [&](int symbol) { lists_[symbol].push_back(token); });
}

void TextTokens::TokensBySymbol::remove(SymbolSet unwanted, TokenSet& tokens) const {
  symbols::for_each(unwanted & kHeavy, [&](int symbol) {
    std::ranges::transform(tokens, sets_[symbol], tokens.begin(),
                           [](MaskWord a, MaskWord b) { return a & ~b; });
  });
  symbols::for_each(unwanted & ~kHeavy & (symbols::kInvalid - 1), [&](int symbol) {
    for (const TokenId token : lists_[symbol]) take_out(tokens, token);
  });
}

TextTokens::SharedSet TextTokens::select(SymbolSet firsts, SymbolSet later) const {
  const std::pair key(firsts, later);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = selections_.find(key); known != selections_.end()) return known->second;
  }
  TokenSet tokens = regular_;
  by_first_.remove(~firsts, tokens);
  by_later_.remove(~later, tokens);
  const std::scoped_lock lock(mutex_);
  if (selections_.size() * tokens.size() * sizeof(MaskWord) > kSelectionBytes) selections_.clear();
  return selections_[key] = std::make_shared<const TokenSet>(std::move(tokens));
}

}  // namespace maskwright::fsm
