#include "fsm/vocabulary/fewest_tokens.h"

#include <algorithm>

namespace maskwright::fsm {

std::vector<std::uint32_t> tokens_from_each_byte(std::string_view text, const TokenTrie& trie) {
  std::vector<std::uint32_t> tokens(text.size() + 1, 0);
  for (std::size_t at = text.size(); at-- > 0;) {
    tokens[at] = tokens[at + 1] + 1;
    trie.follow(text.substr(at), [&](const TokenTrie::Node& node, std::size_t size) {
      if (!trie.own_tokens(node).empty()) tokens[at] = std::min(tokens[at], tokens[at + size] + 1);
    });
  }
  return tokens;
}

std::vector<TokenId> fewest_tokens(std::string_view text, const TokenTrie& trie) {
  const std::vector<std::uint32_t> left = tokens_from_each_byte(text, trie);
  std::vector<TokenId> tokens(left[0]);
  std::size_t at = 0;
  for (TokenId& token : tokens) {
    const std::size_t start = at;
    trie.follow(text.substr(start), [&](const TokenTrie::Node& node, std::size_t size) {
      if (trie.own_tokens(node).empty() || left[start + size] >= left[start]) return;
      // SentencePiece has a byte's fallback token before the ordinary one, which models write.
      token = trie.own_tokens(node).back();
      at = start + size;
    });
  }
  return tokens;
}

}  // namespace maskwright::fsm
