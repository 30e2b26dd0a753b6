// The whitespace allowed between two JSON tokens: [ \t]{0,8}(\r?\n?\r?\n?[ \t]{0,100})?, where the
// second part needs a line break.
//
// That admits compact, spaced and pretty-printed JSON, and stops a model that would pad for ever.
// A run can end anywhere, so whitespace never changes what it costs to finish.
#pragma once

#include <algorithm>
#include <cstdint>

namespace maskwright::fsm {

/// How much of a run has been read.
using WhitespaceState = std::uint8_t;

namespace whitespace {

inline constexpr WhitespaceState kStart = 0;
inline constexpr WhitespaceState kLastBlank = 8;
inline constexpr WhitespaceState kFirstReturn = 9;
inline constexpr WhitespaceState kFirstNewline = 10;
inline constexpr WhitespaceState kSecondReturn = 11;
inline constexpr WhitespaceState kSecondNewline = 12;
inline constexpr WhitespaceState kMostIndent = 100;
/// No more may follow.
inline constexpr WhitespaceState kFull = kSecondNewline + kMostIndent;
/// Before the root value, under SchemaOptions::leading_space: one space or newline may follow.
inline constexpr WhitespaceState kBeforeRoot = kFull + 1;
inline constexpr WhitespaceState kRefused = 255;

inline bool is_space(std::uint8_t byte) {
  return byte == ' ' || byte == '\n' || byte == '\t' || byte == '\r';
}

inline WhitespaceState next(WhitespaceState state, std::uint8_t space) {
  if (state >= kFull)
    return state == kBeforeRoot && (space == ' ' || space == '\n') ? kFull : kRefused;
  if (space == '\n' || space == '\r') {
    const WhitespaceState first = space == '\n' ? kFirstNewline : kFirstReturn;
    const WhitespaceState second = space == '\n' ? kSecondNewline : kSecondReturn;
    if (state < first) return first;
    return state < second ? second : kRefused;
  }
  if (state == kLastBlank) return kRefused;
  return static_cast<WhitespaceState>(
      (state < kLastBlank ? state : std::max(state, kSecondNewline)) + 1);
}

}  // namespace whitespace
}  // namespace maskwright::fsm
