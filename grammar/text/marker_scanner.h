// Finds markers in a stream of bytes, by the automaton of Aho and Corasick.
//
// A state is the longest end of the text so far that starts some marker. With the markers `abc` and
// `bd`, the text `xab` is in state `ab`, from which either `c` or `d` completes one.
//
// Building takes time and space for a row of the table for each byte of the markers. A step is one
// lookup.
#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "grammar/text/dfa.h"

namespace maskwright::grammar {

class MarkerScanner {
 public:
  using State = std::uint32_t;
  static constexpr State kStart = 0;

  /// The markers are UTF-8, and none is empty.
  MarkerScanner(std::vector<std::string> markers, WorkMeter& work);

  std::span<const std::string> markers() const { return markers_; }
  /// Each byte that some marker holds, once.
  std::string_view bytes() const { return bytes_; }

  State next(State state, std::uint8_t byte) const {
    return next_[state * (bytes_.size() + 1) + column_[byte]];
  }
  /// How many of the last bytes start a marker.
  std::uint32_t depth(State state) const { return states_[state].depth; }
  /// The size of the longest marker that the last byte completed, or zero.
  std::uint32_t found(State state) const { return states_[state].found; }

  /// Moves on over the text. False as soon as a marker is complete.
  bool passes(State& state, std::string_view text) const;
  bool is_in(std::string_view text) const {
    State state = kStart;
    return !passes(state, text);
  }

  /// Accepts the strings that hold no marker.
  DfaPtr strings_without(WorkMeter& work) const;

  std::size_t memory_bytes() const {
    return sizeof(*this) + next_.size() * sizeof(State) + 2 * states_.size() * sizeof(Prefix);
  }

 private:
  struct Prefix {
    std::uint32_t depth = 0;
    std::uint32_t found = 0;
  };

  void add_trie(WorkMeter& work);
  void add_fallbacks();

  std::vector<std::string> markers_;
  std::string bytes_;
  std::array<std::uint8_t, 256> column_{};  // Zero for the bytes that no marker holds.
  std::vector<State> next_;
  std::vector<Prefix> states_;
};

}  // namespace maskwright::grammar
