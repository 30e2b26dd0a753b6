// Tokens by the characters that they hold and by how many. With these, a mask for "lower-case
// letters, at most nine more" is a few word-wise ANDs instead of a walk over the vocabulary.
#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <map>
#include <memory>
#include <mutex>
#include <span>
#include <string>
#include <vector>

#include "fsm/vocabulary/token_set.h"
#include "grammar/text/spelling.h"

namespace maskwright::fsm {

/// Printable ASCII characters, tab, newline and return stand for themselves. All characters beyond
/// ASCII share one symbol, apart from the spaces, since `.` and `\s` single those out.
using Symbol = std::uint8_t;
inline constexpr Symbol kWideSymbol = 0;
inline constexpr Symbol kNoSymbol = 128;

Symbol symbol_of(char32_t c);

struct SymbolSet {
  std::array<std::uint64_t, 2> bits{};

  void insert(Symbol symbol) { bits[symbol / 64] |= std::uint64_t{1} << (symbol % 64U); }
  bool contains(Symbol symbol) const {
    return symbol < kNoSymbol && (bits[symbol / 64] >> (symbol % 64U) & 1U) != 0;
  }
  bool contains(const SymbolSet& other) const {
    return ((other.bits[0] & ~bits[0]) | (other.bits[1] & ~bits[1])) == 0;
  }
  bool is_empty() const { return (bits[0] | bits[1]) == 0; }
  SymbolSet& operator|=(const SymbolSet& other) {
    bits = {bits[0] | other.bits[0], bits[1] | other.bits[1]};
    return *this;
  }
  auto operator<=>(const SymbolSet&) const = default;
};

/// How many characters each token starts, in one spelling.
class TokenLengths {
 public:
  TokenLengths(std::span<const std::string> tokens, grammar::Spelling spelling);

  std::uint32_t of(TokenId token) const { return lengths_[token]; }
  std::uint32_t longest() const { return static_cast<std::uint32_t>(set_for_length_.size() - 1); }
  const TokenSet& at_most(std::uint64_t length) const {
    return sets_[set_for_length_[std::min<std::uint64_t>(length, longest())]];
  }
  /// Tokens that stop inside a character.
  const TokenSet& unfinished() const { return unfinished_; }

 private:
  std::vector<std::uint16_t> lengths_;
  std::vector<TokenSet> sets_;
  std::vector<std::uint16_t> set_for_length_;
  TokenSet unfinished_;
};

/// A token is regular if it is whole characters that all have symbols. Safe on any thread.
class TextTokens {
 public:
  using SharedSet = std::shared_ptr<const TokenSet>;

  explicit TextTokens(std::span<const std::string> tokens);

  const TokenLengths& lengths(grammar::Spelling spelling) const {
    return spelling == grammar::Spelling::kBare ? bare_lengths_ : string_lengths_;
  }

  /// The regular tokens whose first symbol is in the set.
  SharedSet starting_with(const SymbolSet& symbols) const { return select(false, symbols); }
  /// The regular tokens whose later symbols are all in the set.
  SharedSet continuing_with(const SymbolSet& symbols) const { return select(true, symbols); }

  /// The tokens that start a character but are not regular.
  std::span<const TokenId> irregular() const { return irregular_; }
  std::span<const TokenId> with_backslash() const { return with_backslash_; }

  /// The share of regular tokens that go on with the symbol, in 1/65536ths.
  std::uint32_t weight(Symbol symbol) const { return weights_[symbol]; }

 private:
  SharedSet select(bool by_rest, const SymbolSet& symbols) const;

  TokenLengths bare_lengths_;
  TokenLengths string_lengths_;
  std::vector<Symbol> first_;  // kNoSymbol unless the token is regular.
  std::vector<SymbolSet> rest_;
  std::vector<TokenId> irregular_;
  std::vector<TokenId> with_backslash_;
  std::array<std::uint32_t, kNoSymbol> weights_{};

  mutable std::mutex mutex_;
  mutable std::map<std::pair<bool, SymbolSet>, SharedSet> selections_;
};

}  // namespace maskwright::fsm
