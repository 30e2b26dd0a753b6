// Which keys an object can still take.
//
// A key has a thread for the declared names of each branch, and one for each of its regions: the
// patterns of keys that the schema does not name. A region's key must differ from the declared
// names and from the keys before it. So with `^a?$` and the key "" used, `"` cannot close.
#pragma once

#include <string_view>

#include "fsm/json/position_store.h"

namespace maskwright::fsm {

class Keys {
 public:
  explicit Keys(const PositionStore& store) : store_(store) {}

  /// Whether the text so far can become a key that the thread allows, and that is not taken.
  bool is_live(const Position& at, const Thread& key) const;
  bool is_taken(const Position& at, const Thread& key, std::string_view text) const;

 private:
  bool has_free_byte(const Position& at, const Thread& key) const;

  const PositionStore& store_;
};

/// Appends the threads of a key that begins here.
void add_key_threads(PositionStore& store, Position& at);
/// Adds to `endings` what is left of the declared keys that a region's key must avoid, and of those
/// that its cost counts on.
SeenId with_key_endings(PositionStore& store, const Position& at, const Thread& key,
                        SeenId endings);
/// Moves each branch past the key, to before its colon. False if none takes that key.
bool end_key(PositionStore& store, Position& at);

/// Whether one of the open object's branches has a key that can come next.
bool can_take_a_key(const PositionStore& store, const Position& at, const Branch& branch);

/// The branches from `first_branch` on have matched a value. Those that differ only in the node
/// that it matched become one, which has the facts of all.
void merge_facts(PositionStore& store, std::uint32_t first_branch);

}  // namespace maskwright::fsm
