#include "maskwright/apply_mask.h"

#include <limits>

namespace maskwright {

void apply_mask(std::span<float> logits, std::span<const std::uint32_t> mask) noexcept {
  for (std::size_t t = 0; t < logits.size(); ++t) {
    const bool allowed = t / 32 < mask.size() && ((mask[t / 32] >> (t % 32)) & 1U) != 0;
    if (!allowed) logits[t] = -std::numeric_limits<float>::infinity();
  }
}

}  // namespace maskwright
