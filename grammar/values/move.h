// What a style's markers stand for, where JSON's own bytes will not do.
#pragma once

#include <cstdint>

namespace maskwright::grammar {

/// The values are bytes that UTF-8 never holds, so a string can mix moves with JSON text.
enum class Move : std::uint8_t {
  kNextKey = 0xF5,  ///< Opens the first key of a styled object, or the next one.
  kNextItem,
  kCloseObject,
  kCloseArray,
  kBeginNumber,
  kEnd,          ///< Ends a raw key, a raw string or a word. After a whole value it does nothing.
  kInContainer,  ///< Does nothing, but fails outside the root container.
  kAtTop,        ///< Does nothing, but fails unless only the root container is open.
  kBelowTop,     ///< Does nothing, but fails unless a container inside that is open.
  kEscape,       ///< Does nothing. The next byte is one of a raw string, written as an escape.
};

inline bool is_move(std::uint8_t byte) { return byte >= static_cast<std::uint8_t>(Move::kNextKey); }

}  // namespace maskwright::grammar
