// The tokens that go on with any of many literals, such as an enum of 50,000 names.
//
// The literals and the vocabulary are both tries, and are walked together, so the literals `cab`
// and `cat` share the step to `ca`. That takes time for each token found, so a large result is
// cached. The largest is the one at the start of a long list, which is found at compile time.
#pragma once

#include <map>
#include <tuple>

#include "fsm/text/pattern_masks.h"
#include "fsm/text/recipe.h"
#include "fsm/vocabulary/fork_guard.h"
#include "fsm/vocabulary/token_texts.h"
#include "grammar/values/grammar.h"

namespace maskwright::fsm {

/// Calls visit(tokens, range, depth) for the tokens beneath `node` that continue some literal of
/// `range`. The literals of a range share their first `depth` bytes, and each call gets the range
/// and the depth after its tokens.
template <class Visit>
void for_each_start(const grammar::LiteralSet& literals, grammar::LiteralRange range,
                    std::size_t depth, const TokenTrie& trie, const TokenTrie::Node& node,
                    const Visit& visit) {
  if (literals.ends_at(range, depth)) ++range.first;
  while (!range.is_empty() && node.children > 0) {
    const auto byte = static_cast<std::uint8_t>(literals[range.first][depth]);
    const grammar::LiteralRange same = literals.narrow(range, depth, byte);
    range.first = same.end;
    const TokenTrie::Node* child = trie.child(node, byte);
    if (child == nullptr) continue;
    if (!trie.own_tokens(*child).empty()) visit(trie.own_tokens(*child), same, depth + 1);
    for_each_start(literals, same, depth + 1, trie, *child, visit);
  }
}

/// Safe on any thread.
class LiteralMasks {
 public:
  /// Both must outlive this. Its caches take no more than `most_bytes`.
  LiteralMasks(const TokenTexts& tokens, std::span<const grammar::LiteralSet> literals,
               std::size_t most_bytes);

  void add(grammar::RuleId rule, grammar::LiteralRange range, std::size_t depth, Recipe& recipe);
  std::size_t memory_bytes() const { return allowance_.taken(); }

 private:
  const TokenTexts& tokens_;
  std::span<const grammar::LiteralSet> literals_;
  MaskAllowance allowance_;
  GuardedMutex mutex_;
  /// By the rule, the first literal of the range, its end, and the depth.
  std::map<std::tuple<grammar::RuleId, std::uint32_t, std::uint32_t, std::size_t>, TokenSet> known_;
};

}  // namespace maskwright::fsm
