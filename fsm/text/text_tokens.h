// Tokens by the symbols that they hold and by how many characters, in one spelling. With these, a
// mask for "lower-case letters, at most nine more" is the AND of two sets that already exist.
#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "fsm/text/symbol_trie.h"
#include "fsm/vocabulary/fork_guard.h"
#include "fsm/vocabulary/token_set.h"
#include "grammar/text/spelling.h"
#include "grammar/text/text_set.h"

namespace maskwright::fsm {

/// How many characters each token has, counting an unfinished last one.
class TokenLengths {
 public:
  TokenLengths(std::span<const std::string> tokens, grammar::Spelling spelling);

  std::uint32_t of(TokenId token) const { return lengths_[token]; }
  std::uint32_t longest() const { return static_cast<std::uint32_t>(set_for_length_.size() - 1); }
  const TokenSet& at_most(std::uint64_t length) const {
    return sets_[set_for_length_[std::min<std::uint64_t>(length, longest())]];
  }
  std::size_t count_longer(std::uint32_t length) const {
    return longer_[std::min(length, longest())];
  }
  /// The tokens whose length is in the range, shortest first.
  std::span<const TokenId> within(grammar::CountRange lengths) const;
  /// Tokens that stop inside a character.
  const TokenSet& unfinished() const { return unfinished_; }

 private:
  std::vector<std::uint16_t> lengths_;
  std::vector<TokenSet> sets_;
  std::vector<std::uint16_t> set_for_length_;
  std::vector<std::size_t> longer_;
  std::vector<TokenId> by_length_;
  TokenSet unfinished_;
};

/// Safe on any thread.
class TextTokens {
 public:
  using SharedSet = std::shared_ptr<const TokenSet>;

  /// A symbol is rare if at most this many tokens hold it after their first character.
  static constexpr std::size_t kMostRare = 1024;

  /// `trie` holds the same tokens, and must outlive this. `spelling` is kBare, or kAnyEscape for
  /// both quoted ones.
  TextTokens(std::span<const std::string> tokens, const TokenTrie& trie,
             grammar::Spelling spelling);

  const TokenLengths& lengths() const { return lengths_; }

  /// The first symbols of the tokens that start with this byte, apart from those with
  /// symbols::kOdd.
  SymbolSet first_symbols(std::uint8_t byte) const;
  /// How many tokens start with one of the symbols.
  std::size_t count_starting(SymbolSet firsts) const { return sum(first_counts_, firsts); }
  /// How many have one of them after their first character. A token counts once for each that it
  /// has.
  std::size_t count_continuing(SymbolSet later) const { return sum(later_counts_, later); }
  /// Whether the symbols are rare even when they are counted together.
  bool are_rare(SymbolSet later) const { return sum(holder_counts_, later) <= kMostRare; }
  /// The tokens that hold a rare symbol after their first character, odd ones included.
  const SymbolTrie& holders(int symbol) const { return holders_[symbol]; }
  const SymbolTrie& all() const { return *all_; }

  /// The tokens that start with one of `firsts` and go on with nothing but `later`. None of them is
  /// odd.
  SharedSet select(SymbolSet firsts, SymbolSet later) const;

 private:
  using Counts = std::array<std::size_t, symbols::kCount>;

  /// Sets for the heavy symbols, and lists for the others, which few tokens have.
  class TokensBySymbol {
   public:
    explicit TokensBySymbol(std::size_t words) : sets_(symbols::kHeavyCount, TokenSet(words)) {}

    void add(SymbolSet held, TokenId token);
    /// Takes the tokens of each of the symbols out of `tokens`.
    void remove(SymbolSet unwanted, TokenSet& tokens) const;

   private:
    std::vector<TokenSet> sets_;
    std::array<std::vector<TokenId>, symbols::kCount> lists_;
  };

  static std::size_t sum(const Counts& counts, SymbolSet set);
  void index(TokenId token, SymbolSet first, SymbolSet later);
  void index_rare_symbols(std::span<const std::string> tokens, std::span<const LaterText> later);
  void select_common_classes() const;

  grammar::Spelling spelling_;
  TokenLengths lengths_;
  std::optional<SymbolTrie> all_;

  TokenSet regular_;
  TokensBySymbol by_first_;
  TokensBySymbol by_later_;
  Counts first_counts_{};
  Counts later_counts_{};
  Counts holder_counts_{};
  std::array<TokenTrie, symbols::kCount> holder_tries_;
  std::vector<SymbolTrie> holders_;

  mutable GuardedMutex mutex_;
  mutable std::map<std::pair<SymbolSet, SymbolSet>, SharedSet> selections_;
};

}  // namespace maskwright::fsm
