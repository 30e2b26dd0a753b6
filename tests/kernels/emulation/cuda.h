// The part of CUDA's driver API that this project calls. A context stands for its device.
#pragma once

#include <cstdint>

// NOLINTBEGIN(readability-identifier-naming): these are CUDA's.

enum [[nodiscard]] CUresult : std::uint8_t { CUDA_SUCCESS };
using CUcontext = const int*;

CUresult cuCtxGetCurrent(CUcontext* context);
CUresult cuCtxSetCurrent(CUcontext context);

// NOLINTEND(readability-identifier-naming)
