#include "fsm/text/marker_index.h"

#include <numeric>
#include <ranges>
#include <utility>

#include "fsm/text/symbol_graph.h"

namespace maskwright::fsm {
namespace {

/// Stands before a token's first byte, so that every byte is the second of some pair.
constexpr std::uint8_t kBeforeToken = 0xFF;
constexpr std::size_t kPairs = std::size_t{256} * 256;

std::size_t pair_of(std::uint8_t first, std::uint8_t second) {
  return 256 * std::size_t{second} + first;
}

}  // namespace

MarkerIndex::MarkerIndex(const TextTables& tables)
    : tokens_(tables.tokens()), below_(tokens_.trie.nodes().size()) {
  const TokenTrie& trie = tokens_.trie;
  for (const TokenTrie::Node& node : std::views::reverse(trie.nodes())) {  // Children come later.
    trie.for_each_child(node, [&](std::uint8_t byte, const TokenTrie::Node& child) {
      below_[trie.index_of(node)] |= kClassOfByte[byte] | below(child);
    });
  }
  for_each_token(tokens_.controls.set(), [&](TokenId token) {
    controls_.emplace_back(token, tokens_.controls.name(token));
  });
  index_pairs();
  find_broken(tables);
}

std::string_view MarkerIndex::spelling(std::uint32_t entry) const {
  const std::span<const TokenId> ranked = tokens_.trie.tokens();
  return entry < ranked.size() ? tokens_.usable[ranked[entry]]
                               : controls_[entry - ranked.size()].second;
}

void MarkerIndex::index_pairs() {
  const auto for_each_pair = [&](auto visit) {
    for (std::uint32_t entry = 0; entry < tokens_.trie.tokens().size() + controls_.size();
         ++entry) {
      std::uint8_t last = kBeforeToken;
      for (const std::uint8_t byte : spelling(entry))
        visit(pair_of(std::exchange(last, byte), byte), entry);
    }
  };
  pair_starts_.resize(kPairs + 1);
  for_each_pair([&](std::size_t pair, std::uint32_t /*entry*/) { ++pair_starts_[pair]; });
  std::partial_sum(pair_starts_.begin(), pair_starts_.end(), pair_starts_.begin());
  entries_.resize(pair_starts_.back());
  for_each_pair(
      [&](std::size_t pair, std::uint32_t entry) { entries_[--pair_starts_[pair]] = entry; });
}

void MarkerIndex::find_broken(const TextTables& tables) {
  grammar::WorkMeter work;
  const grammar::DfaPtr any_text =
      tokens_.alphabet.restrict(grammar::any_text(), grammar::Spelling::kBare, work);
  SymbolGraph graph(*any_text);
  Reach reach = find_reach(tables, graph, grammar::Spelling::kBare, grammar::Dfa::kStart, {});
  reach.flatten(tables, grammar::Spelling::kBare);
  text_and_controls_ = *reach.parts[0].tokens;
  const std::span<const TokenId> ranked = tokens_.trie.tokens();
  for (TokenRank rank = 0; rank < ranked.size(); ++rank) {
    if (!contains(text_and_controls_, ranked[rank])) broken_.push_back(rank);
  }
  for (const auto& [token, name] : controls_) {
    if (grammar::decode_utf8(name) && tokens_.alphabet.can_write(name))
      insert(text_and_controls_, token);
  }
}

std::span<const std::uint32_t> MarkerIndex::holding(std::uint8_t first, std::uint8_t second) const {
  const std::size_t pair = pair_of(first, second);
  return {entries_.data() + pair_starts_[pair], entries_.data() + pair_starts_[pair + 1]};
}

void MarkerIndex::find_holders(std::string_view marker, std::vector<TokenRank>& texts,
                               std::vector<TokenId>& controls) const {
  // The pairs that end in one byte are adjacent.
  std::span<const std::uint32_t> candidates(
      holding(0, marker[0]).data(),
      entries_.data() + pair_starts_[pair_of(kBeforeToken, marker[0]) + 1]);
  for (std::size_t i = 1; i < marker.size(); ++i) {
    const std::span<const std::uint32_t> others = holding(marker[i - 1], marker[i]);
    if (others.size() < candidates.size()) candidates = others;
  }
  const std::size_t ranks = tokens_.trie.tokens().size();
  for (const std::uint32_t entry : candidates) {
    if (spelling(entry).find(marker) == std::string_view::npos) continue;
    if (entry < ranks) {
      texts.push_back(entry);
    } else {
      controls.push_back(controls_[entry - ranks].first);
    }
  }
}

}  // namespace maskwright::fsm
