// From sampling settings to a Draw, on the host or on a device.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "kernels/jobs.h"
#include "kernels/sampling.h"

namespace maskwright::kernels {

/// A NaN becomes `low`.
MASKWRIGHT_PORTABLE double within(double value, double low, double high) {
  if (!(value > low)) return low;
  return value < high ? value : high;
}

/// Scrambled first, or seeds a fixed distance apart would give the same draws, shifted.
MASKWRIGHT_PORTABLE std::uint64_t draw_key(std::uint64_t seed, std::uint64_t step) {
  return random_bits(random_bits(seed, 0), step);
}

MASKWRIGHT_PORTABLE Draw draw_of_row(const DrawJob& job, int row) {
  Draw draw;
  draw.key =
      draw_key(static_cast<std::uint64_t>(job.seed[row]), job.seed.each == nullptr ? row : 0);
  draw.scale = kLog2E;
  draw.top_k = 1;
  const double temperature = within(job.temperature[row], 0, FLT_MAX);
  if (temperature == 0) return draw;

  // Both stay finite, and the scale positive, so that no product or difference is NaN.
  draw.scale = static_cast<float>(within(kLog2E / temperature, FLT_MIN, FLT_MAX));
  const double min_p = within(job.min_p[row], 0, 1);
  draw.widest_gap =
      min_p > 0 ? static_cast<float>(within(-temperature * log(min_p), 0, FLT_MAX)) : FLT_MAX;
  draw.top_p = static_cast<float>(within(job.top_p[row], 0, 1));
  const std::int64_t top_k = job.top_k[row];
  draw.top_k = top_k > 0 && top_k < kMaxWidth ? static_cast<std::int32_t>(top_k) : 0;
  return draw;
}

}  // namespace maskwright::kernels
