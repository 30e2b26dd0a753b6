// Masks a row of logits with SIMD. Each word of the mask covers 32 logits. It is broadcast to all
// lanes, and each lane tests its own bit to choose between its logit and minus infinity. Logits are
// moved as integers, so those that are kept keep their exact bits.
//
// Most words allow everything or nothing. A word of all ones is skipped, and one of all zeros is
// written without reading its logits.
#include "kernels/cpu/apply.h"

#include <algorithm>

#include "kernels/cpu/vectors.h"
#include "maskwright/apply_mask.h"

namespace maskwright {
namespace kernels {
namespace {

using Mask = std::span<const std::uint32_t>;

/// Words are passed over this many at a time while they allow everything.
constexpr std::size_t kGroupWords = 8;

[[gnu::always_inline]] inline bool allow_everything(const std::uint32_t* group) {
  std::uint64_t bits = ~std::uint64_t{0};
#pragma GCC unroll 4
  for (std::size_t at = 0; at < kGroupWords; at += 2) bits &= load<std::uint64_t>(group + at);
  return ~bits == 0;
}

template <std::size_t Bytes, class Element>
[[gnu::always_inline]] inline void apply_word(Element* logits, std::uint32_t word, Element fill) {
  using Lanes = Vector<Element, Bytes>;
  constexpr std::size_t kLanes = Bytes / sizeof(Element);
  const Lanes masked = Lanes{} + fill;
  if (word == 0) {
#pragma GCC unroll 8
    for (std::size_t at = 0; at < kWordBits; at += kLanes) std::memcpy(logits + at, &masked, Bytes);
  } else if (word != ~0U) {
#pragma GCC unroll 8
    for (std::size_t at = 0; at < kWordBits; at += kLanes) {
      const Lanes values =
          are_clear<Element, Bytes>(word >> at) ? masked : load<Lanes>(logits + at);
      std::memcpy(logits + at, &values, Bytes);
    }
  }
}

template <std::size_t Bytes, class Element>
[[gnu::always_inline]] inline void apply_words(std::span<Element> logits, Mask mask, Element fill) {
  const std::size_t words = std::min(logits.size() / kWordBits, mask.size());
  for (std::size_t first = 0; first < words; first += kGroupWords) {
    const std::size_t end = std::min(first + kGroupWords, words);
    if (end - first == kGroupWords && allow_everything(&mask[first])) continue;
    for (std::size_t index = first; index < end; ++index) {
      apply_word<Bytes>(&logits[index * kWordBits], mask[index], fill);
    }
  }
  apply_one_by_one(logits.subspan(words * kWordBits), mask.subspan(words), fill);
}

template <std::size_t Bytes>
[[gnu::always_inline]] inline void apply_with(LogitType type, void* logits, std::size_t width,
                                              Mask mask) {
  const std::uint32_t fill = minus_infinity_bits(type);
  if (type == LogitType::kFloat32) {
    apply_words<Bytes>(std::span(static_cast<std::uint32_t*>(logits), width), mask, fill);
  } else {
    apply_words<Bytes>(std::span(static_cast<std::uint16_t*>(logits), width), mask,
                       static_cast<std::uint16_t>(fill));
  }
}

MASKWRIGHT_AVX2 void apply_avx2(LogitType type, void* logits, std::size_t width, Mask mask) {
  apply_with<kAvx2Bytes>(type, logits, width, mask);
}

}  // namespace

void apply_to_row(InstructionSet set, LogitType type, void* logits, std::size_t width,
                  Mask mask) noexcept {
  if (set == InstructionSet::kAvx2) {
    apply_avx2(type, logits, width, mask);
  } else {
    apply_with<kBaselineBytes>(type, logits, width, mask);
  }
}

}  // namespace kernels

void apply_mask(std::span<float> logits, std::span<const std::uint32_t> mask) noexcept {
  kernels::apply_to_row(kernels::widest_instruction_set(), kernels::LogitType::kFloat32,
                        logits.data(), logits.size(), mask);
}

}  // namespace maskwright
