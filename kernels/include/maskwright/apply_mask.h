// Masks applied to logits in host memory.
#pragma once

#include <cstdint>
#include <span>

namespace maskwright {

/// Sets logit t to minus infinity unless bit t % 32 of `mask[t / 32]` is set. Logits past the end
/// of the mask are padding, and are masked too. The others keep their exact bits.
void apply_mask(std::span<float> logits, std::span<const std::uint32_t> mask) noexcept;

}  // namespace maskwright
