// What masks need to know of the bytes that can follow a position, without stepping them.
#pragma once

#include <array>

#include "fsm/json/position_store.h"
#include "fsm/vocabulary/byte_set.h"

namespace maskwright::fsm {

class Lookahead {
 public:
  explicit Lookahead(const PositionStore& store) : store_(store) {}

  /// If true, the same tokens may follow both positions, apart from cost limits. `after` was
  /// reached from `before`.
  bool allows_the_same(const Position& before, const Position& after) const;
  /// A superset of the ASCII bytes that a step would accept.
  AsciiSet possible_bytes(const Position& at) const;
  /// A text is "named" if it is a literal, a declared key, or an earlier key or item. The first
  /// asks whether the string so far is such a text, and the second after which bytes it still
  /// starts one.
  bool ends_named(const Position& at) const;
  ByteSet named_bytes(const Position& at) const;

  /// For a string or key in a unique array. Whether it makes no difference to the rest of the item,
  /// or to the start of the next one, which of the texts that are not named it takes.
  bool new_texts_are_alike(const Position& at) const;
  /// The thread's literals or declared names. Null unless its range holds any.
  const grammar::LiteralSet* named_texts(const Position& at, const Thread& thread) const;

 private:
  /// The earlier keys of the object, and the earlier facts of the innermost unique array.
  std::array<SeenId, 2> earlier_texts(const Position& at) const;

  const PositionStore& store_;
};

}  // namespace maskwright::fsm
