#include "engine/generation/forced_text.h"

#include <algorithm>
#include <string>

#include "engine/generation/utf8_assembler.h"
#include "fsm/vocabulary/token_set.h"

namespace maskwright::generation {
namespace {

/// Enough to reach back to the start of a word or a number.
constexpr std::size_t kContextTokens = 8;

}  // namespace

std::vector<TokenId> tokenize_after(const ModelTokens& tokens, std::span<const TokenId> before,
                                    std::string_view forced) {
  const Vocabulary& vocabulary = tokens.vocabulary();
  std::string text;
  for (const TokenId token : before.last(std::min(before.size(), kContextTokens))) {
    // No token reaches across a control token.
    if (vocabulary.bytes(token).empty()) text.clear();
    text += vocabulary.bytes(token);
  }
  text = Utf8Assembler().push(text.append(forced));
  if (!text.ends_with(forced)) return {};

  std::vector<TokenId> found = tokens.model().tokenize(text);
  auto first = found.end();
  for (; !forced.empty(); --first) {
    const std::string_view bytes = first == found.begin() ? "" : vocabulary.bytes(*(first - 1));
    if (bytes.empty() || !forced.ends_with(bytes)) return {};
    forced.remove_suffix(bytes.size());
  }
  found.erase(found.begin(), first);
  return found;
}

bool may_reach_past(const ModelTokens& tokens, const kernels::Recipe& mask, std::string_view rest) {
  const std::span<const TokenId> candidates = tokens.starting_with(rest);
  if (candidates.empty()) return false;
  std::vector<MaskWord> allowed(tokens.vocabulary().mask_words());
  mask.expand(allowed);
  return std::ranges::any_of(candidates, [&](TokenId token) {
    return fsm::contains(allowed, token) && tokens.vocabulary().bytes(token).size() > rest.size();
  });
}

}  // namespace maskwright::generation
