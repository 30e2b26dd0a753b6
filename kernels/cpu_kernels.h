// The implementations behind apply_mask().
#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <string_view>
#include <vector>

namespace maskwright::kernels {

constexpr std::size_t kWordBits = 32;

/// The definition of masking, one logit at a time. Every other kernel must equal it, bit for bit.
template <std::floating_point Logit>
void apply_mask_reference(std::span<Logit> logits, std::span<const std::uint32_t> mask) noexcept {
  for (std::size_t token = 0; token < logits.size(); ++token) {
    const std::size_t word = token / kWordBits;
    const bool allowed = word < mask.size() && ((mask[word] >> (token % kWordBits)) & 1U) != 0;
    if (!allowed) logits[token] = -std::numeric_limits<Logit>::infinity();
  }
}

struct CpuKernel {
  std::string_view name;
  void (*apply)(std::span<float> logits, std::span<const std::uint32_t> mask) noexcept;
};

/// The vector kernels that this processor can run. apply_mask() uses the last.
std::vector<CpuKernel> cpu_kernels();

}  // namespace maskwright::kernels
