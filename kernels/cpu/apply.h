// Masks applied to one row in host memory.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "kernels/kernels.h"

namespace maskwright::kernels {

/// The definition of masking, one logit at a time. Every kernel must equal it, bit for bit.
template <class Element>
void apply_one_by_one(std::span<Element> logits, std::span<const std::uint32_t> mask,
                      Element minus_infinity) noexcept {
  for (std::size_t token = 0; token < logits.size(); ++token) {
    const std::size_t word = token / kWordBits;
    const bool allowed = word < mask.size() && ((mask[word] >> (token % kWordBits)) & 1U) != 0;
    // Bytes, since callers may hold floats and pass their bits as integers.
    if (!allowed) std::memcpy(&logits[token], &minus_infinity, sizeof minus_infinity);
  }
}

void apply_to_row(InstructionSet set, LogitType type, void* logits, std::size_t width,
                  std::span<const std::uint32_t> mask) noexcept;

}  // namespace maskwright::kernels
