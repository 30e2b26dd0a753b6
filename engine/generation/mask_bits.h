// Single bits of a token mask.
#pragma once

#include <cstddef>
#include <limits>
#include <span>

#include "maskwright/vocabulary.h"

namespace maskwright::generation {

constexpr std::size_t kMaskWordBits = std::numeric_limits<MaskWord>::digits;

inline bool allows(std::span<const MaskWord> mask, TokenId token) {
  const auto index = static_cast<std::size_t>(token);
  return ((mask[index / kMaskWordBits] >> (index % kMaskWordBits)) & 1U) != 0;
}

inline void set_allowed(std::span<MaskWord> mask, TokenId token, bool allowed) {
  const auto index = static_cast<std::size_t>(token);
  const MaskWord bit = MaskWord{1} << (index % kMaskWordBits);
  MaskWord& word = mask[index / kMaskWordBits];
  word = allowed ? word | bit : word & ~bit;
}

}  // namespace maskwright::generation
