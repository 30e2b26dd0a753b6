#include "engine/generation/guide/model_tokens.h"

#include <map>
#include <string>

#include "fsm/vocabulary/fewest_tokens.h"
#include "fsm/vocabulary/token_texts.h"

namespace maskwright::generation {
namespace {

Vocabulary with_names(const Model& model) {
  const Vocabulary& own = model.vocabulary();
  std::vector<std::string> texts;
  std::map<TokenId, std::string> names;
  bool has_all = true;
  for (TokenId token = 0; token < static_cast<TokenId>(own.size()); ++token) {
    if (!texts.emplace_back(own.bytes(token)).empty() || model.spelling(token).empty()) continue;
    names[token] = model.spelling(token);
    has_all = has_all && own.name(token) == names[token];
  }
  if (has_all) return own;
  return {std::move(texts), {own.eos_token_ids().begin(), own.eos_token_ids().end()}, names};
}

}  // namespace

ModelTokens::ModelTokens(const Model& model)
    : model_(&model),
      vocabulary_(with_names(model)),
      compiler_(vocabulary_),
      unconstrained_(vocabulary_.mask_words()) {
  for (TokenId token = 0; token < static_cast<TokenId>(vocabulary_.size()); ++token) {
    if (!model.spelling(token).empty()) fsm::insert(unconstrained_, token);
  }
}

bool ModelTokens::is_end(TokenId token) const { return compiler().tokens().is_end(token); }

std::span<const TokenId> ModelTokens::starting_with(std::string_view prefix) const {
  const fsm::TokenTrie& trie = compiler().tokens().trie;
  const auto* node = trie.follow(prefix, [](const fsm::TokenTrie::Node&, std::size_t) {});
  return node != nullptr ? trie.subtree_tokens(*node) : std::span<const TokenId>();
}

std::vector<TokenId> ModelTokens::starts_of(std::string_view text) const {
  const fsm::TokenTrie& trie = compiler().tokens().trie;
  std::vector<TokenId> tokens;
  trie.follow(text, [&](const fsm::TokenTrie::Node& node, std::size_t /*bytes*/) {
    std::ranges::copy(trie.own_tokens(node), std::back_inserter(tokens));
  });
  return tokens;
}

std::size_t ModelTokens::first_name_in(std::string_view text) const {
  std::size_t at = 0;
  while (at < text.size() && !compiler().tokens().controls.longest_at(text.substr(at))) ++at;
  return at;
}

std::size_t ModelTokens::count_in(std::string_view marker) const {
  const fsm::TokenTexts& tokens = compiler().tokens();
  const std::size_t text = first_name_in(marker);
  const std::size_t count = fsm::tokens_from_each_byte(marker.substr(0, text), tokens.trie)[0];
  const std::optional<fsm::ControlNames::Match> name =
      tokens.controls.longest_at(marker.substr(text));
  return name ? count + 1 + count_in(marker.substr(text + name->size)) : count;
}

}  // namespace maskwright::generation
