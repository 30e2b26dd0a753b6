// Slow, plain definitions that the kernels are held to.
#pragma once

#include <cstdint>
#include <optional>
#include <span>

#include "kernels/jobs.h"

namespace maskwright::kernels {

float value_of(LogitType type, std::uint32_t bits);

/// The nearest value towards zero, or an infinity if `value` is too large.
std::uint32_t bits_of(LogitType type, float value);

/// Sorts the whole row. No mask stands for one that allows everything.
Choice sample_by_sorting(std::span<const float> logits,
                         std::optional<std::span<const std::uint32_t>> mask, const Draw& draw);

}  // namespace maskwright::kernels
