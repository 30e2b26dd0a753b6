// One kernel, written with the compiler's vector types and compiled once per instruction set.
//
// A mask word is broadcast to all lanes, and each lane tests its own bit to choose between its
// logit and minus infinity. Logits are moved as integers, so those that are kept keep their bits.
// Most words allow everything or nothing: the first kind touches no logit, the second reads none.
#include "maskwright/apply_mask.h"

#include <algorithm>
#include <bit>
#include <cstring>

#include "kernels/cpu_kernels.h"

namespace maskwright {
namespace kernels {
namespace {

using Mask = std::span<const std::uint32_t>;
using Lanes4 = std::uint32_t __attribute__((vector_size(16)));

constexpr auto kMinusInfinity =
    std::bit_cast<std::uint32_t>(-std::numeric_limits<float>::infinity());

// Always inlined, so that it takes its caller's instruction set.
template <typename Vector>
[[gnu::always_inline]] inline void apply_with(std::span<float> logits, Mask mask) {
  constexpr std::size_t kLanes = sizeof(Vector) / sizeof(float);
  const Vector masked = Vector{} + kMinusInfinity;
  Vector lane_bits{};
  for (std::size_t lane = 0; lane < kLanes; ++lane) lane_bits[lane] = 1U << lane;

  const std::size_t words = std::min(logits.size() / kWordBits, mask.size());
  for (std::size_t index = 0; index < words; ++index) {
    const std::uint32_t word = mask[index];
    if (word == ~0U) continue;
    float* const block = logits.data() + index * kWordBits;
    if (word == 0) {
#pragma GCC unroll 8
      for (std::size_t at = 0; at < kWordBits; at += kLanes) {
        std::memcpy(block + at, &masked, sizeof masked);
      }
      continue;
    }
#pragma GCC unroll 8
    for (std::size_t at = 0; at < kWordBits; at += kLanes) {
      Vector values;
      std::memcpy(&values, block + at, sizeof values);
      values = (word & (lane_bits << at)) == 0 ? masked : values;
      std::memcpy(block + at, &values, sizeof values);
    }
  }
  apply_mask_reference(logits.subspan(words * kWordBits), mask.subspan(words));
}

// SSE2 or NEON, which every 64-bit x86 or Arm processor has.
void apply_baseline(std::span<float> logits, Mask mask) noexcept {
  apply_with<Lanes4>(logits, mask);
}

#ifdef __x86_64__
using Lanes8 = std::uint32_t __attribute__((vector_size(32)));

[[gnu::target("avx2")]] void apply_avx2(std::span<float> logits, Mask mask) noexcept {
  apply_with<Lanes8>(logits, mask);
}
#endif

}  // namespace

std::vector<CpuKernel> cpu_kernels() {
  std::vector<CpuKernel> kernels = {{"baseline", apply_baseline}};
#ifdef __x86_64__
  __builtin_cpu_init();
  if (__builtin_cpu_supports("avx2")) kernels.push_back({"avx2", apply_avx2});
#endif
  return kernels;
}

}  // namespace kernels

void apply_mask(std::span<float> logits, std::span<const std::uint32_t> mask) noexcept {
  static const kernels::CpuKernel widest = kernels::cpu_kernels().back();
  widest.apply(logits, mask);
}

}  // namespace maskwright
