// Bounds on a template's use of the stack, memory and time. Past one, Error (kLimit) is thrown.
#pragma once

#include <cstddef>

namespace maskwright::model::jinja {

/// Of blocks, of expressions, and of lists and dicts.
constexpr std::size_t kMaxNesting = 128;
/// Of blocks, expressions and macro calls together, while rendering.
constexpr std::size_t kMaxRenderDepth = 512;
/// Of the output, and of any value with all that it holds.
constexpr std::size_t kMaxValueBytes = std::size_t{64} << 20;
/// A step runs one statement or expression, or handles one item or kBytesPerStep bytes.
constexpr std::size_t kMaxSteps = 10'000'000;
constexpr std::size_t kBytesPerStep = 64;

}  // namespace maskwright::model::jinja
