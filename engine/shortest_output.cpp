#include "engine/shortest_output.h"

#include <algorithm>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "fsm/vocabulary/token_set.h"

namespace maskwright::engine {
namespace {

/// Every token, with those that read best first.
std::vector<TokenId> readable_first(const Vocabulary& vocabulary) {
  const auto rank = [&](TokenId token) {
    const char c = vocabulary.bytes(token).empty() ? '\0' : vocabulary.bytes(token).front();
    if (c >= 'a' && c <= 'z') return 0;
    if (c >= '0' && c <= '9') return 1;
    if (c >= 'A' && c <= 'Z') return 2;
    return c > ' ' && c <= '~' ? 3 : 4;
  };
  std::vector<TokenId> tokens(vocabulary.size());
  std::iota(tokens.begin(), tokens.end(), 0);
  std::ranges::stable_sort(tokens, {}, rank);
  return tokens;
}

}  // namespace

/// With no token to spare, whatever the masks allow is a shortest output.
std::string shortest_output(const Constraint& constraint, const Vocabulary& vocabulary,
                            const std::function<void()>& before_token) {
  const std::vector<TokenId> preferred = readable_first(vocabulary);
  Matcher matcher = constraint.matcher(constraint.min_tokens());
  std::vector<MaskWord> mask(vocabulary.mask_words());
  std::string output;
  while (!matcher.can_finish() && !matcher.finished()) {
    if (before_token) before_token();
    matcher.fill_mask(mask);
    const auto token =
        std::ranges::find_if(preferred, [&](TokenId t) { return fsm::contains(mask, t); });
    if (token == preferred.end() || !matcher.accept(*token)) {
      throw std::logic_error("the masks lead to a dead end after " + output);
    }
    const std::string_view bytes = vocabulary.bytes(*token);
    output += bytes.empty() ? vocabulary.name(*token) : bytes;
  }
  return output;
}

}  // namespace maskwright::engine
