#include "conformance/tokens.h"

#include <string>

namespace maskwright::conformance {
namespace {

constexpr TokenId kEndOfBytes = 256;

}  // namespace

Vocabulary byte_vocabulary() {
  std::vector<std::string> tokens(kEndOfBytes + 1);
  for (TokenId byte = 0; byte < kEndOfBytes; ++byte) tokens[byte] += static_cast<char>(byte);
  return {std::move(tokens), {kEndOfBytes}};
}

bool is_byte_vocabulary(const Vocabulary& vocabulary) {
  return vocabulary.size() == kEndOfBytes + 1 && spelling(vocabulary, kEndOfBytes).empty();
}

std::string_view spelling(const Vocabulary& vocabulary, TokenId token) {
  const std::string_view bytes = vocabulary.bytes(token);
  return bytes.empty() ? vocabulary.name(token) : bytes;
}

GreedyTokenizer::GreedyTokenizer(const Vocabulary& vocabulary) : vocabulary_(vocabulary) {
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary_.size()); ++token) {
    Prefixes& prefixes = vocabulary_.bytes(token).empty() ? names_ : texts_;
    std::string_view text = spelling(vocabulary_, token);
    // Of control tokens that share a name, a marker means the lowest.
    if (&prefixes == &texts_ || !prefixes[text]) prefixes[text] = token;
    while (!text.empty()) {
      text.remove_suffix(1);
      if (!prefixes.try_emplace(text).second) break;
    }
  }
}

std::optional<TokenId> GreedyTokenizer::longest(const Prefixes& prefixes, std::string_view text) {
  std::optional<TokenId> token;
  for (std::size_t size = 1; size <= text.size(); ++size) {
    const auto prefix = prefixes.find(text.substr(0, size));
    if (prefix == prefixes.end()) break;
    if (prefix->second) token = prefix->second;
  }
  return token;
}

std::optional<std::vector<TokenId>> GreedyTokenizer::encode(std::string_view text) const {
  std::vector<TokenId> encoded;
  while (!text.empty()) {
    const std::optional<TokenId> token = longest(texts_, text);
    if (!token) return std::nullopt;
    encoded.push_back(*token);
    text.remove_prefix(vocabulary_.bytes(*token).size());
  }
  return encoded;
}

std::optional<std::vector<TokenId>> GreedyTokenizer::encode_with_names(
    std::string_view text) const {
  std::vector<TokenId> encoded;
  while (!text.empty()) {
    std::size_t plain = 0;
    while (plain < text.size() && !longest(names_, text.substr(plain))) ++plain;
    const std::optional<std::vector<TokenId>> tokens = encode(text.substr(0, plain));
    if (!tokens) return std::nullopt;
    encoded.insert(encoded.end(), tokens->begin(), tokens->end());
    text.remove_prefix(plain);
    if (const std::optional<TokenId> control = longest(names_, text)) {
      encoded.push_back(*control);
      text.remove_prefix(vocabulary_.name(*control).size());
    }
  }
  return encoded;
}

}  // namespace maskwright::conformance
