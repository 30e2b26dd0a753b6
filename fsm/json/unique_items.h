// What `uniqueItems` adds to a position.
//
// A value is a set of facts: each key, scalar and opening bracket in it, with its path. An array of
// unique items has a watch that keeps the facts of its items so far. The item being read is known
// to be new from its first new fact on, even half way through a string. If it has none, then the
// sum of its facts' hashes tells at its end whether it is a repeat, whatever the order of its keys.
// Equal values have equal facts, since the grammar allows them one spelling here (a number's
// trailing zeros are dropped), so a hash collision could only forbid a new item, never allow a
// repeat.
#pragma once

#include <string>
#include <vector>

#include "fsm/json/position_store.h"

namespace maskwright::fsm {

inline bool is_watched(const Position& at) { return at.watches.size > 0; }

/// Whether every item being read is known to differ from those before it.
inline bool is_settled(const PositionStore& store, const Position& at) {
  return std::ranges::all_of(store.watches(at), &Watch::is_new);
}

/// Keeps the watches up to date. All but the first are only for a position that is watched.
class UniqueItems {
 public:
  explicit UniqueItems(PositionStore& store) : store_(store) {}

  void on_container(Position& at);
  void on_next_item(Position& at);
  void on_lexeme(Position& at);
  void on_byte(Position& at, std::uint8_t byte);
  void on_lexeme_end(Position& at);
  /// A value has just ended in the position's frame. If it is a repeated item, only the branches
  /// that allow repeats go on. False if there are none.
  bool on_value_end(Position& at);
  /// Takes the items being read to be new.
  void assume_new(Position& at);

  /// The path to a container's newest item, or to its member with this key.
  std::uint64_t path_into(const Frame& container, std::string_view key) const;

 private:
  std::span<Watch> edit_watches(Position& at);
  std::uint64_t path_of(const Position& at) const;
  bool has_unique_branch(const Frame& array) const;
  void add_fact(Position& at, char kind, std::uint64_t path, std::string_view text);

  PositionStore& store_;
};

}  // namespace maskwright::fsm
