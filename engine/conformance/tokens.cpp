#include "engine/conformance/tokens.h"

#include <algorithm>
#include <string>

namespace maskwright::conformance {

Vocabulary byte_vocabulary() {
  constexpr TokenId kEnd = 256;
  std::vector<std::string> tokens(kEnd + 1);
  for (TokenId byte = 0; byte < kEnd; ++byte) tokens[byte] += static_cast<char>(byte);
  return {std::move(tokens), {kEnd}};
}

GreedyTokenizer::GreedyTokenizer(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {
  tokens_.reserve(vocabulary_.size());
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary_.size()); ++token) {
    tokens_.try_emplace(vocabulary_.bytes(token), token);
    longest_ = std::max(longest_, vocabulary_.bytes(token).size());
  }
}

std::optional<std::vector<TokenId>> GreedyTokenizer::encode(std::string_view text) const {
  std::vector<TokenId> encoded;
  while (!text.empty()) {
    std::string_view piece = text.substr(0, longest_);
    while (!piece.empty() && !tokens_.contains(piece)) piece.remove_suffix(1);
    if (piece.empty()) return std::nullopt;
    encoded.push_back(tokens_.at(piece));
    text.remove_prefix(piece.size());
  }
  return encoded;
}

}  // namespace maskwright::conformance
