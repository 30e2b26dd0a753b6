#include "fsm/vocabulary/token_texts.h"

#include <cstdint>
#include <utility>

#include "maskwright/error.h"

namespace maskwright::fsm {
namespace {

using Names = std::map<TokenId, std::string>;

void check_token(const char* role, TokenId token, std::size_t size) {
  if (token >= 0 && std::cmp_less(token, size)) return;
  throw Error(ErrorCode::kInvalid, role + std::to_string(token) + " is outside the vocabulary of " +
                                       std::to_string(size) + " tokens");
}

ControlNames controls_of(std::span<const std::string> texts, std::span<const TokenId> ends,
                         Names names) {
  if (ends.empty()) throw Error(ErrorCode::kInvalid, "a vocabulary needs at least one end token");
  for (const auto& [token, name] : names) check_token("control token ", token, texts.size());
  for (const TokenId end : ends) {
    check_token("end token ", end, texts.size());
    if (std::string& name = names[end]; name.empty()) name = texts[end];
  }
  return {std::move(names), ends, texts.size()};
}

std::vector<std::string> without_controls(std::vector<std::string> texts,
                                          std::span<const TokenId> ends, const Names& names) {
  for (const TokenId end : ends) texts[end].clear();
  for (const auto& [token, name] : names) {
    if (!name.empty()) texts[token].clear();
  }
  return texts;
}

std::bitset<256> single_bytes(std::span<const std::string> texts) {
  std::bitset<256> bytes;
  for (const std::string& text : texts) {
    if (text.size() != 1) continue;
    const auto byte = static_cast<unsigned char>(text[0]);
    if (byte < TokenTexts::kFirstReservedByte) bytes.set(byte);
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

/// The first eight bytes, as a number. Where two of these differ, they sort as the texts do.
std::uint64_t leading_bytes(std::string_view text) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < std::min(text.size(), sizeof number); ++i)
    number |= std::uint64_t{static_cast<std::uint8_t>(text[i])} << (56 - 8 * i);
  return number;
}

/// Comparing the texts themselves would miss the cache at most steps of the sort.
TokenTrie trie_of(std::span<const std::string> texts) {
  using Keyed = std::pair<std::uint64_t, TokenId>;
  std::vector<Keyed> order;
  order.reserve(texts.size());
  for (TokenId token = 0; token < std::ssize(texts); ++token) {
    if (!texts[token].empty()) order.emplace_back(leading_bytes(texts[token]), token);
  }
  const auto entry_of = [&](const Keyed& keyed) {
    return TokenTrie::Entry{texts[keyed.second], keyed.second};
  };
  std::ranges::sort(order, [&](const Keyed& a, const Keyed& b) {
    return a.first != b.first ? a.first < b.first : entry_of(a) < entry_of(b);
  });
  std::vector<TokenTrie::Entry> entries(order.size());
  std::ranges::transform(order, entries.begin(), entry_of);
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

TokenTexts::TokenTexts(std::vector<std::string> token_texts, std::vector<TokenId> end_tokens,
                       const Names& control_names)
    : ends(std::move(end_tokens)),
      controls(controls_of(token_texts, ends, control_names)),
      texts(without_controls(std::move(token_texts), ends, control_names)),
      alphabet(single_bytes(texts)),
      usable(only_usable(texts, alphabet)),
      longest_first(by_falling_length(usable)),
      trie(trie_of(usable)) {}

}  // namespace maskwright::fsm
