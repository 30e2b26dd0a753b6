// CUDA's half precision, as far as the kernels use it.
#pragma once

#include <cstdint>

#include "tests/kernels/reference.h"

// NOLINTBEGIN(readability-identifier-naming,bugprone-reserved-identifier): these are CUDA's.

struct __half {
  std::uint16_t bits;
};

inline __half __ushort_as_half(std::uint16_t bits) { return {bits}; }

inline float __half2float(__half half) {
  return maskwright::kernels::value_of(maskwright::kernels::LogitType::kFloat16, half.bits);
}

// NOLINTEND(readability-identifier-naming,bugprone-reserved-identifier)
