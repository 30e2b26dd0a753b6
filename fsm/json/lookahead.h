// What masks need to know of the bytes that can follow a position, without stepping them.
#pragma once

#include "fsm/json/position_store.h"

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
  /// asks whether the string so far is such a text, and the second whether it still starts one
  /// after `byte`.
  bool ends_named(const Position& at) const;
  bool stays_named(const Position& at, std::uint8_t byte) const;

  /// Whether the lexeme is a whole item of the only open unique array, and it and all later items
  /// have infinitely many texts to choose from. Which new text it takes then cannot affect the next
  /// item.
  bool is_free_item(const Position& at) const;
  /// The thread's literals or declared names. Null unless its range holds any.
  const grammar::LiteralSet* named_texts(const Position& at, const Thread& thread) const;

 private:
  SeenId earlier_texts(const Position& at) const;

  const PositionStore& store_;
};

}  // namespace maskwright::fsm
