// Slow, plain definitions that the kernels are held to.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "kernels/jobs.h"

namespace maskwright::kernels {

float value_of(LogitType type, std::uint32_t bits);

/// The nearest value towards zero, or an infinity if `value` is too large.
std::uint32_t bits_of(LogitType type, float value);

struct Sorted {
  Choice choice;
  std::vector<Choice> top;  ///< As many as the draw asks for.
};

/// Sorts the whole row.
Sorted sample_by_sorting(std::span<const float> logits, std::span<const std::uint32_t> mask,
                         const Draw& draw, std::span<const Adjustment> adjustments = {},
                         const Penalties& penalties = {});

}  // namespace maskwright::kernels
