#include "conformance/tokens.h"

#include <string>

namespace maskwright::conformance {

Vocabulary byte_vocabulary() {
  constexpr TokenId kEnd = 256;
  std::vector<std::string> tokens(kEnd + 1);
  for (TokenId byte = 0; byte < kEnd; ++byte) tokens[byte] += static_cast<char>(byte);
  return {std::move(tokens), {kEnd}};
}

GreedyTokenizer::GreedyTokenizer(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary_.size()); ++token) {
    std::string_view bytes = vocabulary_.bytes(token);
    prefixes_[bytes] = token;
    while (!bytes.empty()) {
      bytes.remove_suffix(1);
      if (!prefixes_.try_emplace(bytes).second) break;
    }
  }
}

std::optional<std::vector<TokenId>> GreedyTokenizer::encode(std::string_view text) const {
  std::vector<TokenId> encoded;
  while (!text.empty()) {
    std::optional<TokenId> longest;
    for (std::size_t size = 1; size <= text.size(); ++size) {
      const auto prefix = prefixes_.find(text.substr(0, size));
      if (prefix == prefixes_.end()) break;
      if (prefix->second) longest = prefix->second;
    }
    if (!longest) return std::nullopt;
    encoded.push_back(*longest);
    text.remove_prefix(vocabulary_.bytes(*longest).size());
  }
  return encoded;
}

}  // namespace maskwright::conformance
