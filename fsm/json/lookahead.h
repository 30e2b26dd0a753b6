// What masks need to know of the bytes that can follow a position, without stepping them.
#pragma once

#include "fsm/json/position_store.h"

namespace maskwright::fsm {

class Lookahead {
 public:
  explicit Lookahead(const PositionStore& store) : store_(store) {}

  /// If true, the same tokens may follow both, limits aside. `after` was stepped to from `before`.
  bool allows_the_same(const Position& before, const Position& after) const;
  /// At least the ASCII bytes that a step would accept.
  AsciiSet possible_bytes(const Position& at) const;
  /// Whether a string is, or with this byte still starts, a literal, a declared key, or an earlier
  /// key or item.
  bool ends_named(const Position& at) const;
  bool stays_named(const Position& at, std::uint8_t byte) const;

  /// Whether the lexeme is itself an item of the only watched array, and can be any of endlessly
  /// many texts, as can every item after it. Which new text it takes then makes no difference to
  /// the next.
  bool is_free_item(const Position& at) const;
  /// The thread's literals or declared names. Null unless its range holds any.
  const grammar::LiteralSet* named_texts(const Position& at, const Thread& thread) const;

 private:
  SeenId earlier_texts(const Position& at) const;

  const PositionStore& store_;
};

}  // namespace maskwright::fsm
