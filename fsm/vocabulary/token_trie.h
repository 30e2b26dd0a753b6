// Tokens by their bytes, or by any other key. A node's children are adjacent, and so are all the
// tokens beneath it. Several tokens may share a key.
#pragma once

#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <vector>

#include "maskwright/vocabulary.h"

namespace maskwright::fsm {

class TokenTrie {
 public:
  struct Entry {
    std::string_view key;
    TokenId token;

    auto operator<=>(const Entry&) const = default;
  };

  struct Node {
    std::uint32_t first_child = 0;
    std::uint32_t first_token = 0;
    std::uint32_t own_end = 0;  ///< The tokens with exactly this key come first.
    std::uint32_t subtree_end = 0;
    std::uint16_t children = 0;
    std::uint16_t height = 0;  ///< The most bytes of a key beyond this node.
  };

  TokenTrie() : TokenTrie(std::span<const Entry>()) {}
  explicit TokenTrie(std::span<const Entry> sorted_entries);

  const Node& root() const { return nodes_[0]; }
  std::span<const Node> nodes() const { return nodes_; }
  std::size_t index_of(const Node& node) const { return &node - nodes_.data(); }

  std::uint8_t byte_into(std::size_t index) const { return bytes_[index]; }

  /// Null if there is none.
  const Node* child(const Node& node, std::uint8_t byte) const {
    const std::uint8_t* bytes = bytes_.data() + node.first_child;
    const void* found = std::memchr(bytes, byte, node.children);
    return found == nullptr ? nullptr
                            : &nodes_[static_cast<const std::uint8_t*>(found) - bytes_.data()];
  }

  /// Calls visit(byte, child).
  template <class Visit>
  void for_each_child(const Node& node, Visit visit) const {
    for (std::uint32_t i = node.first_child; i < node.first_child + node.children; ++i)
      visit(bytes_[i], nodes_[i]);
  }

  /// Calls visit(node, bytes taken) for the nodes along `text`, for as long as there are any.
  /// Returns the node at its end, or null.
  template <class Visit>
  const Node* follow(std::string_view text, Visit visit) const {
    const Node* node = &root();
    for (std::size_t taken = 1; taken <= text.size(); ++taken) {
      node = child(*node, text[taken - 1]);
      if (node == nullptr) break;
      visit(*node, taken);
    }
    return node;
  }

  /// In the order of their keys.
  std::span<const TokenId> tokens() const { return tokens_; }
  std::span<const TokenId> own_tokens(const Node& node) const {
    return {tokens_.data() + node.first_token, node.own_end - node.first_token};
  }
  std::span<const TokenId> subtree_tokens(const Node& node) const {
    return {tokens_.data() + node.first_token, node.subtree_end - node.first_token};
  }

 private:
  std::vector<Node> nodes_;
  std::vector<std::uint8_t> bytes_;  // On the edge into each node.
  std::vector<TokenId> tokens_;
};

}  // namespace maskwright::fsm
