// An automaton over characters that stores a list of edges for each state, and not a full table.
// That suits large, sparse automata: a trie of 100,000 words, or the suffix automaton of a book.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "grammar/text/char_set.h"

namespace maskwright::grammar {

/// Immutable, and trim: every edge leads to a state that can reach an accepting one.
class CharGraph {
 public:
  using State = std::uint32_t;
  static constexpr State kStart = 0;

  struct Edge {
    CharRange chars;
    State target = 0;

    auto operator<=>(const Edge&) const = default;
  };

  /// States are added in order, each followed by its edges. The characters of two edges of one
  /// state must be the same or disjoint.
  struct Draft {
    std::vector<Edge> edges;
    std::vector<std::uint32_t> first_edges;
    std::vector<bool> accepting;

    void add_state(bool is_accepting) {
      first_edges.push_back(static_cast<std::uint32_t>(edges.size()));
      accepting.push_back(is_accepting);
    }
    /// Adds the edge, less its characters that are not in `allowed`.
    void add_edge(Edge edge, const CharSet& allowed);
  };

  explicit CharGraph(Draft draft);

  std::uint32_t size() const { return static_cast<std::uint32_t>(bytes_to_end_.size()); }
  bool is_empty() const { return bytes_to_end_[kStart] == kNoEnd; }
  bool is_accepting(State state) const { return bytes_to_end_[state] == 0; }

  /// Those that read one of `chars`, in order.
  std::span<const Edge> edges(State state, CharRange chars = {0, kLastCodePoint}) const;

  /// The fewest bytes of UTF-8 from the state to an accepting one.
  std::uint32_t bytes_to_end(State state) const { return bytes_to_end_[state]; }
  std::uint32_t most_bytes_to_end() const { return most_bytes_to_end_; }

  std::size_t memory_bytes() const;

 private:
  static constexpr std::uint32_t kNoEnd = ~0U;

  void measure(const std::vector<bool>& accepting);
  void drop_dead_edges();

  std::vector<Edge> edges_;
  std::vector<std::uint32_t> first_edges_;  // By state, and then the end.
  std::vector<std::uint32_t> bytes_to_end_;
  std::uint32_t most_bytes_to_end_ = 0;
};

/// The bytes of its UTF-8.
inline std::uint32_t utf8_size(char32_t c) {
  return 1U + (c > 0x7F ? 1U : 0U) + (c > 0x7FF ? 1U : 0U) + (c > 0xFFFF ? 1U : 0U);
}

}  // namespace maskwright::grammar
