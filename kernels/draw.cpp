#include "kernels/draw.h"

#include "kernels/kernels.h"

namespace maskwright::kernels {

Draw make_draw(const DrawSettings& settings, std::uint64_t seed, std::uint64_t step) {
  Draw draw = draw_of_row({.temperature = {settings.temperature},
                           .top_k = {static_cast<std::int64_t>(settings.top_k)},
                           .top_p = {settings.top_p},
                           .min_p = {settings.min_p}},
                          0);
  draw.key = draw_key(seed, step);
  return draw;
}

}  // namespace maskwright::kernels
