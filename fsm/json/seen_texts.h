// Persistent sets of byte strings, such as the keys that an object already has.
//
// Each is a ternary search tree. Inserting copies one path and leaves the old set intact, so going
// back is only a truncation. Following a byte takes at most a step for each byte that can come
// next, however many strings there are.
#pragma once

#include <cstdint>
#include <string_view>

#include "fsm/json/arena.h"

namespace maskwright::fsm {

/// A set of strings. After some bytes, it is the set of their remaining suffixes.
using SeenId = std::uint32_t;
inline constexpr SeenId kNoneSeen = ~0U;

/// The strings hold no zero byte.
class SeenTexts {
 public:
  SeenId after(SeenId set, std::uint8_t byte) const {
    const SeenId node = find(set, byte);
    return node == kNoneSeen ? kNoneSeen : nodes_[node].equal;
  }
  bool has_empty(SeenId set) const { return find(set, 0) != kNoneSeen; }

  SeenId after(SeenId set, std::string_view text) const {
    for (std::size_t i = 0; i < text.size() && set != kNoneSeen; ++i) set = after(set, text[i]);
    return set;
  }
  bool contains(SeenId set, std::string_view text) const { return has_empty(after(set, text)); }

  SeenId with(SeenId set, std::string_view text);
  /// Calls visit(byte, after(set, byte)) for each byte that a string starts with. It may add sets.
  template <class Visit>
  void for_each_byte(SeenId set, const Visit& visit) const {
    while (set != kNoneSeen) {
      const Node node = nodes_[set];
      for_each_byte(node.less, visit);
      if (node.byte != 0) visit(node.byte, node.equal);
      set = node.greater;
    }
  }

  std::uint32_t size() const { return nodes_.size(); }
  /// Forgets the sets made since size() returned this.
  void truncate(std::uint32_t size) { nodes_.truncate(size); }

 private:
  struct Node {
    std::uint8_t byte = 0;
    SeenId less = kNoneSeen;
    SeenId equal = kNoneSeen;
    SeenId greater = kNoneSeen;
  };

  SeenId find(SeenId set, std::uint8_t byte) const {
    while (set != kNoneSeen && nodes_[set].byte != byte) {
      set = byte < nodes_[set].byte ? nodes_[set].less : nodes_[set].greater;
    }
    return set;
  }

  Arena<Node> nodes_;
};

}  // namespace maskwright::fsm
