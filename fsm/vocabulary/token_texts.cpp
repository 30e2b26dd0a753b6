#include "fsm/vocabulary/token_texts.h"

#include <utility>

#include "maskwright/error.h"

namespace maskwright::fsm {
namespace {

std::vector<std::string> without_ends(std::vector<std::string> texts,
                                      std::span<const TokenId> ends) {
  if (ends.empty()) throw Error(ErrorCode::kInvalid, "a vocabulary needs at least one end token");
  for (const TokenId end : ends) {
    if (end < 0 || end >= std::ssize(texts)) {
      throw Error(ErrorCode::kInvalid, "end token " + std::to_string(end) +
                                           " is outside the vocabulary of " +
                                           std::to_string(texts.size()) + " tokens");
    }
    texts[end].clear();
  }
  return texts;
}

std::bitset<256> single_bytes(std::span<const std::string> texts) {
  std::bitset<256> bytes;
  for (const std::string& text : texts) {
    if (text.size() == 1) bytes.set(static_cast<unsigned char>(text[0]));
  }
  return bytes;
}

std::vector<std::string> only_usable(std::vector<std::string> texts,
                                     const grammar::Alphabet& alphabet) {
  for (std::string& text : texts) {
    if (text.size() > TokenTexts::kLongestToken || !alphabet.can_write(text)) text.clear();
  }
  return texts;
}

TokenTrie trie_of(std::span<const std::string> texts) {
  std::vector<TokenTrie::Entry> entries;
  entries.reserve(texts.size());
  for (TokenId token = 0; token < std::ssize(texts); ++token) {
    if (!texts[token].empty()) entries.push_back({texts[token], token});
  }
  std::ranges::sort(entries);
  return TokenTrie(entries);
}

std::vector<TokenId> by_falling_length(const std::vector<std::string>& texts) {
  std::vector<std::vector<TokenId>> by_length(TokenTexts::kLongestToken + 1);
  for (TokenId token = 0; token < std::ssize(texts); ++token)
    by_length[texts[token].size()].push_back(token);
  std::vector<TokenId> tokens;
  for (std::size_t length = TokenTexts::kLongestToken; length > 0; --length)
    tokens.insert(tokens.end(), by_length[length].begin(), by_length[length].end());
  return tokens;
}

}  // namespace

TokenTexts::TokenTexts(std::vector<std::string> token_texts, std::vector<TokenId> end_tokens)
    : ends(std::move(end_tokens)),
      texts(without_ends(std::move(token_texts), ends)),
      alphabet(single_bytes(texts)),
      usable(only_usable(texts, alphabet)),
      longest_first(by_falling_length(usable)),
      trie(trie_of(usable)) {}

}  // namespace maskwright::fsm
