// The names of a vocabulary's control and end tokens. They have no bytes, so a marker such as
// "<tool_call>" can refer to one only by its name.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "fsm/vocabulary/token_set.h"
#include "fsm/vocabulary/token_trie.h"

namespace maskwright::fsm {

class ControlNames {
 public:
  /// A token with a longer name stays unnamed, which bounds the depth of the trie.
  static constexpr std::size_t kLongestName = 1024;

  struct Match {
    TokenId token;
    std::size_t size;  ///< Of its name.
  };

  /// Every token of `names` and `ends` is below `vocabulary_size`.
  ControlNames(std::map<TokenId, std::string> names, std::span<const TokenId> ends,
               std::size_t vocabulary_size);

  /// Empty unless it is a named control or end token.
  std::string_view name(TokenId token) const;

  /// The longest name that `text` starts with. Of tokens that share it, the lowest.
  std::optional<Match> longest_at(std::string_view text) const;

  /// Control and end tokens by name.
  const TokenTrie& trie() const { return trie_; }

  /// The named control tokens, without the end tokens. It is as long as a mask.
  const TokenSet& set() const { return set_; }

 private:
  std::map<TokenId, std::string> names_;
  TokenTrie trie_;
  TokenSet set_;
};

}  // namespace maskwright::fsm
