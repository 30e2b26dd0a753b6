// From text to tokens and from masks to tokens, without a model.
#pragma once

#include <optional>
#include <span>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "maskwright/vocabulary.h"

namespace maskwright::conformance {

/// Token b is the byte b, and token 256 ends the output.
Vocabulary byte_vocabulary();

bool is_byte_vocabulary(const Vocabulary& vocabulary);

/// What a token stands for in an output: its bytes, or the name of a control or end token.
std::string_view spelling(const Vocabulary& vocabulary, TokenId token);

inline bool allows(std::span<const MaskWord> mask, TokenId token) {
  return (mask[token / 32] >> (token % 32) & 1U) != 0;
}

/// Always takes the longest token that fits. That is not always a model's own spelling, but masks
/// must allow every spelling alike.
class GreedyTokenizer {
 public:
  explicit GreedyTokenizer(const Vocabulary& vocabulary);

  /// Nothing, if the vocabulary lacks a byte that the text needs.
  std::optional<std::vector<TokenId>> encode(std::string_view text) const;

  /// The same for a tag's output, in which a control token's name is that token.
  std::optional<std::vector<TokenId>> encode_with_names(std::string_view text) const;

 private:
  /// Every prefix of some spellings, with the token that it spells, if any.
  using Prefixes = std::unordered_map<std::string_view, std::optional<TokenId>>;

  static std::optional<TokenId> longest(const Prefixes& prefixes, std::string_view text);

  Vocabulary vocabulary_;  ///< Owns the keys below.
  Prefixes texts_;
  Prefixes names_;
};

}  // namespace maskwright::conformance
