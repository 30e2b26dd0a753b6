// Which keys an object can still take.
//
// While a key is read, each branch has one thread for its declared names, and one for each of its
// regions. A region is a pattern of keys that the schema does not name. Its key must differ from
// the declared names and from the keys before it. So under `^a?$`, once the key "" is used, the
// next key cannot close at once, and must be "a".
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
/// Adds to `endings` the rest of each declared key that the region's key must avoid, and of each
/// key that the object's cost relies on.
SeenId with_key_endings(PositionStore& store, const Position& at, const Thread& key,
                        SeenId endings);
/// Moves each branch past the key, to before its colon. False if none takes that key.
bool end_key(PositionStore& store, Position& at);

/// Whether one of the open object's branches has a key that can come next.
bool can_take_a_key(const PositionStore& store, const Position& at, const Branch& branch);

/// The branches from `first_branch` on have just matched a value. Merges those that differ only in
/// which node it matched into one branch, which has the facts of them all.
void merge_facts(PositionStore& store, std::uint32_t first_branch);

}  // namespace maskwright::fsm
