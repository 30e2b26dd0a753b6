#include "fsm/text/strides.h"

#include <algorithm>
#include <bit>

#include "grammar/base/interner.h"

namespace maskwright::fsm {
namespace {

using grammar::AsciiSet;
using grammar::CharClass;
using grammar::DfaState;

/// Bit n stands for a length of n.
using Lengths = std::uint64_t;

Lengths up_to(std::uint32_t length) { return (Lengths{2} << length) - 1; }

/// Adds the lengths of the tokens at and beneath a node that hold only `chars`.
void add_lengths(const TokenTrie& trie, const TokenTrie::Node& node, std::uint32_t depth,
                 const AsciiSet& chars, Lengths& found) {
  if (!trie.own_tokens(node).empty()) found |= Lengths{1} << depth;
  const Lengths beneath = up_to(std::min(depth + node.height, Strides::kLongest)) & ~up_to(depth);
  trie.for_each_child(node, [&](std::uint8_t byte, const TokenTrie::Node& child) {
    if ((beneath & ~found) != 0 && chars.contains(byte))
      add_lengths(trie, child, depth + 1, chars, found);
  });
}

/// The longest, then the longest of at most half of that, and so on down to two.
Lengths halving(Lengths lengths) {
  Lengths kept = 0;
  while ((lengths &= ~up_to(1)) != 0) {
    kept |= std::bit_floor(lengths);
    lengths &= up_to(static_cast<std::uint32_t>(std::bit_width(lengths) - 1) / 2);
  }
  return kept;
}

std::vector<Lengths> lengths_by_class(const grammar::PatternRule& rule, const TokenTrie& trie) {
  const grammar::Dfa& dfa = *rule.set.dfa;
  AsciiSet read;
  for (DfaState state = 0; state < dfa.size(); ++state) read |= dfa.ascii_read(state);
  std::vector<AsciiSet> chars(dfa.classes().size());
  for (std::uint8_t c = ' '; c <= '~'; ++c) {
    const bool is_escaped = rule.spelling != grammar::Spelling::kBare && (c == '"' || c == '\\');
    if (read.contains(c) && !is_escaped) chars[dfa.classes().of(c)].insert(c);
  }
  std::vector<Lengths> lengths(chars.size());
  for (CharClass c = 0; c < chars.size(); ++c) {
    add_lengths(trie, trie.root(), 0, chars[c], lengths[c]);
    lengths[c] = halving(lengths[c]);
  }
  return lengths;
}

}  // namespace

Strides::Strides(const grammar::PatternRule& rule, const TokenTrie& trie) : starts_{0} {
  const grammar::Dfa& dfa = *rule.set.dfa;
  const std::vector<Lengths> lengths = lengths_by_class(rule, trie);
  std::vector<Stride> found;
  for (DfaState state = 0; state < dfa.size(); ++state) {
    found.clear();
    for (CharClass c = 0; c < lengths.size(); ++c) {
      DfaState next = state;
      for (std::uint32_t chars = 1; lengths[c] >> chars != 0; ++chars) {
        next = dfa.row(next)[c];
        if (next == grammar::kDead) break;
        if ((lengths[c] >> chars & 1U) != 0) found.push_back({chars, next});
      }
    }
    grammar::sort_unique(found);
    strides_.insert(strides_.end(), found.begin(), found.end());
    starts_.push_back(static_cast<std::uint32_t>(strides_.size()));
  }
}

}  // namespace maskwright::fsm
