#include "fsm/vocabulary/token_trie.h"

#include <algorithm>
#include <utility>

namespace maskwright::fsm {

TokenTrie::TokenTrie(std::span<const Entry> sorted_entries) : bytes_(1) {
  tokens_.reserve(sorted_entries.size());
  for (const Entry& entry : sorted_entries) tokens_.push_back(entry.token);
  nodes_.push_back({.subtree_end = static_cast<std::uint32_t>(tokens_.size())});

  // Depth first, so that a subtree's nodes are close together in memory.
  std::vector<std::pair<std::uint32_t, std::size_t>> open{{0, 0}};
  while (!open.empty()) {
    const auto [index, depth] = open.back();
    open.pop_back();
    Node node = nodes_[index];
    std::uint32_t at = node.first_token;
    while (at < node.subtree_end && sorted_entries[at].key.size() == depth) ++at;
    node.own_end = at;
    node.first_child = static_cast<std::uint32_t>(nodes_.size());
    for (; at < node.subtree_end; ++node.children) {
      const std::uint32_t first = at;
      const char byte = sorted_entries[at].key[depth];
      for (; at < node.subtree_end && sorted_entries[at].key[depth] == byte; ++at) {
        node.height = std::max(node.height,
                               static_cast<std::uint16_t>(sorted_entries[at].key.size() - depth));
      }
      open.emplace_back(nodes_.size(), depth + 1);
      nodes_.push_back({.first_token = first, .subtree_end = at});
      bytes_.push_back(byte);
    }
    nodes_[index] = node;
  }
  nodes_.shrink_to_fit();
}

}  // namespace maskwright::fsm
