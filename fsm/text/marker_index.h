// Finds the few tokens that matter at the edges of free text: those that hold a marker, and those
// that can run on from one terminal into the next.
//
// To find the tokens that hold `</think>`, it takes the marker's rarest pair of bytes, and searches
// only the tokens that have that pair. The index of pairs is built once for the vocabulary.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

#include "fsm/text/text_tables.h"
#include "fsm/vocabulary/byte_set.h"

namespace maskwright::fsm {

/// A token's place in the vocabulary's trie: an index into TokenTrie::tokens().
using TokenRank = std::uint32_t;

class MarkerIndex {
 public:
  /// The tables must outlive this.
  explicit MarkerIndex(const TextTables& tables);

  /// The classes of the bytes that occur beneath a node of the vocabulary's trie.
  ByteClasses below(const TokenTrie::Node& node) const {
    return below_[tokens_.trie.index_of(node)];
  }

  /// The tokens that can begin a text of any characters, and the control tokens.
  const TokenSet& text_and_controls() const { return text_and_controls_; }
  /// The other tokens of the trie, which are not the start of valid UTF-8. Sorted.
  std::span<const TokenRank> broken() const { return broken_; }

  /// Adds the tokens whose text holds the marker, and the control tokens whose name does. It takes
  /// time for those that hold the marker's rarest pair of bytes.
  void find_holders(std::string_view marker, std::vector<TokenRank>& texts,
                    std::vector<TokenId>& controls) const;

 private:
  /// An entry is a rank, or the number of ranks plus a place in `controls_`.
  std::string_view spelling(std::uint32_t entry) const;
  std::span<const std::uint32_t> holding(std::uint8_t first, std::uint8_t second) const;
  void index_pairs();
  void find_broken(const TextTables& tables);

  const TokenTexts& tokens_;
  std::vector<ByteClasses> below_;
  TokenSet text_and_controls_;
  std::vector<TokenRank> broken_;
  std::vector<std::pair<TokenId, std::string_view>> controls_;
  std::vector<std::uint32_t> pair_starts_;  // Into `entries_`, for each pair of bytes.
  std::vector<std::uint32_t> entries_;
};

}  // namespace maskwright::fsm
