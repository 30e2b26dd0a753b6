#include "grammar/notations/token_holes.h"

#include <algorithm>
#include <utility>

#include "grammar/base/interner.h"
#include "grammar/notations/source.h"

namespace maskwright::grammar {
namespace {

/// A longer list is stored as "all tokens but the others", whose mask starts from a ready-made set.
constexpr std::size_t kMostListed = 4096;

bool is_whole_text(Token token, const TokenNames& tokens) {
  return decode_utf8(tokens.spelling(token)).has_value();
}

std::vector<Token> all_but(std::span<const Token> sorted, const TokenNames& tokens) {
  std::vector<Token> others;
  for (Token token = 0; std::cmp_less(token, tokens.size()); ++token) {
    if (!std::ranges::binary_search(sorted, token)) others.push_back(token);
  }
  return others;
}

}  // namespace

TokenHole resolve_tokens(const TokenSetSyntax& set, std::string_view source, std::size_t offset,
                         const TokenNames& tokens, WorkMeter& work) {
  TokenHole hole{.is_negated = set.is_negated};
  for (const std::string& name : set.names) {
    const std::optional<Token> token = tokens.find(name);
    if (!token) fail_at(source, offset, "the vocabulary has no such token");
    hole.listed.push_back(*token);
  }
  for (const auto [first, last] : set.ids) {
    if (last >= tokens.size())
      fail_at(source, offset,
              "the vocabulary has only " + std::to_string(tokens.size()) + " tokens");
    work.spend(16 * (std::size_t{last} - first + 1));
    for (std::uint32_t id = first; id <= last; ++id) hole.listed.push_back(static_cast<Token>(id));
  }
  sort_unique(hole.listed);
  if (hole.is_negated) return hole;
  if (hole.listed.size() == 1 && !is_whole_text(hole.listed[0], tokens))
    fail_at(source, offset, "the token is only a part of a character", ErrorCode::kUnsupported);
  std::erase_if(hole.listed, [&](Token token) { return !is_whole_text(token, tokens); });
  if (hole.listed.size() <= kMostListed) return hole;
  work.spend(16 * tokens.size());
  return {all_but(hole.listed, tokens), true};
}

bool has_tokens(const TokenHole& hole, const TokenNames& tokens) {
  if (!hole.is_negated) return !hole.listed.empty();
  for (Token token = 0; std::cmp_less(token, tokens.size()); ++token) {
    if (!tokens.is_end(token) && !tokens.spelling(token).empty() && is_whole_text(token, tokens) &&
        !std::ranges::binary_search(hole.listed, token))
      return true;
  }
  return false;
}

}  // namespace maskwright::grammar
