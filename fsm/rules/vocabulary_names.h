// A vocabulary, as rules see it.
#pragma once

#include "fsm/vocabulary/token_texts.h"
#include "grammar/rules/token_names.h"

namespace maskwright::fsm {

class VocabularyNames final : public grammar::TokenNames {
 public:
  explicit VocabularyNames(const TokenTexts& tokens) : tokens_(tokens) {}

  const grammar::Alphabet& alphabet() const override { return tokens_.alphabet; }
  std::size_t size() const override { return tokens_.size(); }
  bool is_end(TokenId token) const override { return tokens_.is_end(token); }
  bool is_control(TokenId token) const override { return tokens_.usable[token].empty(); }
  std::string_view spelling(TokenId token) const override { return tokens_.spelling(token); }

  std::optional<TokenId> control_at(std::string_view text) const override {
    const std::optional<ControlNames::Match> match = tokens_.controls.longest_at(text);
    return match ? std::optional(match->token) : std::nullopt;
  }

  std::optional<TokenId> find(std::string_view spelling) const override {
    for (const TokenTrie* trie : {&tokens_.controls.trie(), &tokens_.trie}) {
      const TokenTrie::Node* node =
          trie->follow(spelling, [](const TokenTrie::Node&, std::size_t) {});
      if (node != nullptr && !trie->own_tokens(*node).empty()) return trie->own_tokens(*node)[0];
    }
    return std::nullopt;
  }

 private:
  const TokenTexts& tokens_;
};

}  // namespace maskwright::fsm
