// Enforces `uniqueItems` while an item is still being written.
//
// A value is seen as a set of facts: each key, scalar and opening bracket in it, together with its
// path. An array of unique items has a Watch, which keeps the facts of its items so far. The item
// being read is known to be new as soon as it has a new fact, even half way through a string. After
// `["red", "ro`, it already is.
//
// An item with no new fact may still be a new combination of old ones. At its end, the sum of its
// facts' hashes tells whether it is a repeat, whatever the order of its keys.
//
// Invariant: equal values have equal facts, since the grammar allows each value only one spelling
// here, and a number's trailing zeros are dropped. So a hash collision could only forbid a new
// item, and never allow a repeat.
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

/// Keeps the watches up to date. Except for on_container(), call these only if is_watched().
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
