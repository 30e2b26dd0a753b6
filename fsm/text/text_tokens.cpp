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

constexpr grammar::CharRange kNoChars{grammar::kLastCodePoint, 0};

void widen(grammar::CharRange& range, grammar::CharRange more) {
  range = {std::min(range.first, more.first), std::max(range.last, more.last)};
}

struct TokenSymbols {
  SymbolSet first = 0;
  SymbolSet later = 0;
  grammar::CharRange later_wide = kNoChars;

  void add(SymbolSet symbol) { (first == 0 ? first : later) |= symbol; }
};

TokenSymbols symbols_of(std::string_view token, Spelling spelling) {
  TokenSymbols found;
  CharReader reader;
  for (const char byte : token) {
    const CharReader::Result result = reader.feed(byte, spelling);
    if (result == CharReader::Result::kRefused) return {0, symbols::kInvalid};
    if (result == CharReader::Result::kComplete) {
      const char32_t c = reader.character();
      if (c >= 0x80 && found.first != 0) widen(found.later_wide, {c, c});
      found.add(symbols::of(c));
    }
    if (!reader.is_canonical()) found.later |= symbols::kOdd;
  }
  if (reader.in_escape()) {
    found.add(reader.pending() == 1 ? symbols::kOpenEscape : symbols::kOpenEscape | symbols::kOdd);
  } else if (reader.pending() > 0) {
    found.later |= found.first == 0 ? symbols::kOpenFirst : symbols::kOpenWide;
  }
  if ((found.first & symbols::kBeyondAscii & ~symbols::kWide) != 0)
    found.later |= symbols::kSpaceFirst;
  // So that a first byte beyond ASCII stands for only two symbols. Either of them would do.
  if ((found.later & (symbols::kOpenFirst | symbols::kSpaceFirst)) != 0)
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
    : trie_(trie),
      spelling_(spelling),
      lengths_(tokens, spelling),
      later_(trie.nodes().size()),
      later_wide_(later_.size(), kNoChars),
      longest_(later_.size()),
      regular_(words_for(tokens.size())),
      by_first_(symbols::kCharacterCount, regular_),
      by_later_(symbols::kHeavyCount + 1, regular_) {
  std::vector<SymbolSet> later(tokens.size());
  std::vector<grammar::CharRange> later_wide(tokens.size());
  for (TokenId token = 0; token < std::ssize(tokens); ++token) {
    const TokenSymbols found = symbols_of(tokens[token], spelling);
    later[token] = found.later;
    later_wide[token] = found.later_wide;
    if (found.first == 0) continue;
    if ((found.first & first_symbols(tokens[token][0])) != 0 &&
        (found.later & symbols::kOdd) == 0) {
      index(token, found.first, found.later);
    } else {
      later[token] |= symbols::kOdd;
    }
  }
  for (std::size_t i = later_.size(); i-- > 0;) {  // Children come after their parents.
    const TokenTrie::Node& node = trie.nodes()[i];
    const auto take_in = [&](SymbolSet held, grammar::CharRange wide, std::uint32_t length) {
      widen(later_wide_[i], wide);
      later_[i] |= held;
      longest_[i] = std::max(longest_[i], static_cast<std::uint16_t>(length));
    };
    for (const TokenId token : trie.own_tokens(node))
      take_in(later[token], later_wide[token], lengths_.of(token));
    for (std::size_t child = node.first_child; child < node.first_child + node.children; ++child)
      take_in(later_[child], later_wide_[child], longest_[child]);
  }

  index_rare_symbols(tokens, later);
  if (spelling != Spelling::kBare) select_common_classes();
}

void TextTokens::index(TokenId token, SymbolSet first, SymbolSet later) {
  insert(regular_, token);
  insert(by_first_[std::countr_zero(first)], token);
  ++first_counts_[std::countr_zero(first)];
  symbols::for_each(later & symbols::kCharacters, [&](int symbol) { ++later_counts_[symbol]; });
  symbols::for_each(later & kHeavy, [&](int symbol) { insert(by_later_[symbol], token); });
  if ((later & ~kHeavy) == 0) return;
  insert(by_later_.back(), token);
  with_light_symbols_.emplace_back(token, later);
}

void TextTokens::index_rare_symbols(std::span<const std::string> tokens,
                                    std::span<const SymbolSet> later) {
  std::vector<std::vector<TokenTrie::Entry>> entries(symbols::kCount);
  for (const TokenId token : trie_.tokens()) {
    symbols::for_each(later[token], [&](int symbol) {
      if (++holder_counts_[symbol] <= kMostRare) entries[symbol].push_back({tokens[token], token});
    });
  }
  for (int symbol = 0; symbol < symbols::kCount; ++symbol) {
    if (holder_counts_[symbol] > kMostRare) entries[symbol].clear();
    holders_.emplace_back(entries[symbol]);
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

TokenSet TextTokens::starting_with(SymbolSet firsts) const {
  // Each regular token is in exactly one set. So for many symbols, it is quicker to start from all
  // tokens and remove those of the other symbols.
  const bool from_all = std::popcount(firsts) > symbols::kCharacterCount / 2;
  TokenSet tokens = from_all ? regular_ : TokenSet(regular_.size());
  symbols::for_each(from_all ? symbols::kCharacters & ~firsts : firsts, [&](int symbol) {
    if (first_counts_[symbol] > 0)
      std::ranges::transform(tokens, by_first_[symbol], tokens.begin(), std::bit_xor());
  });
  return tokens;
}

void TextTokens::keep_continuing_with(SymbolSet later, TokenSet& tokens) const {
  const auto remove = [&](const TokenSet& out) {
    std::ranges::transform(tokens, out, tokens.begin(),
                           [](MaskWord a, MaskWord b) { return a & ~b; });
  };
  symbols::for_each(kHeavy & ~later, [&](int symbol) { remove(by_later_[symbol]); });
  if ((later & ~kHeavy) == 0) return remove(by_later_.back());
  for (const auto& [token, held] : with_light_symbols_)  // A branch here would be unpredictable.
    tokens[word_of(token)] &= ~(bit_of(token) * static_cast<MaskWord>((held & ~later) != 0));
}

TextTokens::SharedSet TextTokens::select(SymbolSet firsts, SymbolSet later) const {
  const std::pair key(firsts, later);
  {
    const std::scoped_lock lock(mutex_);
    if (const auto known = selections_.find(key); known != selections_.end()) return known->second;
  }
  TokenSet tokens = starting_with(firsts);
  keep_continuing_with(later, tokens);
  const std::scoped_lock lock(mutex_);
  if (selections_.size() * tokens.size() * sizeof(MaskWord) > kSelectionBytes) selections_.clear();
  return selections_[key] = std::make_shared<const TokenSet>(std::move(tokens));
}

}  // namespace maskwright::fsm
