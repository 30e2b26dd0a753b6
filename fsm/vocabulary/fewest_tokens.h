// The shortest way to cut a text into tokens, as a shortest path over its bytes.
//
// Every byte of the text must be a token by itself. It costs one walk of the trie for each byte.
#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "fsm/vocabulary/token_trie.h"

namespace maskwright::fsm {

/// For each byte of `text`, and for its end, the fewest tokens from there on.
std::vector<std::uint32_t> tokens_from_each_byte(std::string_view text, const TokenTrie& trie);

/// Of the ways that are as short, the one whose first tokens are the longest.
std::vector<TokenId> fewest_tokens(std::string_view text, const TokenTrie& trie);

}  // namespace maskwright::fsm
