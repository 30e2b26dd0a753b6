// The few tokens that close a JSON container and go on past it, such as `"}}\n`.
//
// In a tag, such a token can end a value and begin the marker after it. Its brackets show how many
// containers it closes, whatever the schema. So these tokens are listed once for the vocabulary, by
// the depth at which they start and by their first byte after the value.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "fsm/vocabulary/token_trie.h"

namespace maskwright::fsm {

class ValueExits {
 public:
  struct Exit {
    std::uint8_t next_byte;
    TokenTrie tokens;
  };

  /// `tokens[t]` is the text of token t, and empty if it may not be used.
  explicit ValueExits(std::span<const std::string> tokens);

  /// For tokens that start inside `depth` containers of the value, and not inside an escape.
  std::span<const Exit> from(std::uint32_t depth, bool is_in_quotes) const {
    const std::size_t place = place_of(depth, is_in_quotes);
    return place < exits_.size() ? exits_[place] : std::span<const Exit>();
  }

 private:
  static std::size_t place_of(std::size_t depth, bool is_in_quotes) {
    return 2 * depth + (is_in_quotes ? 1 : 0);
  }

  std::vector<std::vector<Exit>> exits_;
};

}  // namespace maskwright::fsm
