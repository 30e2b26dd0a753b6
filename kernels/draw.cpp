#include <algorithm>
#include <cfloat>
#include <cmath>

#include "kernels/kernels.h"
#include "kernels/sampling.h"

namespace maskwright::kernels {

Draw make_draw(const DrawSettings& settings, std::uint64_t seed, std::uint64_t step) {
  // Scrambled first, or seeds a fixed distance apart would give the same draws, shifted.
  Draw draw{.key = random_bits(random_bits(seed, 0), step), .scale = kLog2E, .top_k = 1};
  if (settings.temperature == 0) return draw;

  // Both stay finite, and the scale positive, so that no product or difference is NaN.
  const double temperature = settings.temperature;
  draw.scale = static_cast<float>(std::clamp<double>(kLog2E / temperature, FLT_MIN, FLT_MAX));
  const double gap = settings.min_p > 0 ? -temperature * std::log(double{settings.min_p}) : FLT_MAX;
  draw.widest_gap = static_cast<float>(std::min<double>(gap, FLT_MAX));
  draw.top_p = settings.top_p;
  draw.top_k = settings.top_k < kMaxWidth ? static_cast<std::int32_t>(settings.top_k) : 0;
  return draw;
}

}  // namespace maskwright::kernels
