// Recipes as they travel to the device: 32-bit words that refer to what is resident in a pool.
// Nothing stores this format, so it has no version.
//
//   program = where each row's code starts, then the codes
//   code    = kDense, then the mask's words
//           | pass...
//   pass    = base count with the flags kMorePasses and kInScratch, base..., run count, run...
//   base    = the places of `all`, `within` and both `without`, each kAbsent if there is none
//   run     = token count, list count, token..., the place of each list...
//
// The first pass overwrites the mask, and the others work on top of it (see Recipe::Pass). Runs
// allow and deny in turn, and the first allows. A place is an index into the pool, where the word
// before it holds the length of the set or list that starts there.
#pragma once

#include <cstdint>

namespace maskwright::kernels {

constexpr std::uint32_t kDense = ~0U;
constexpr std::uint32_t kMorePasses = 1U << 30U;  ///< Another pass follows this one.
constexpr std::uint32_t kInScratch = 1U << 29U;   ///< Written to the scratch row, and then ORed on.
constexpr std::uint32_t kAbsent = 0;
constexpr int kBaseWords = 4;

/// Turns a program into bitmasks. Every pointer is to device memory.
struct ExpandJob {
  const std::uint32_t* pool = nullptr;
  const std::uint32_t* program = nullptr;
  std::uint32_t* masks = nullptr;    ///< `rows` masks of `words` words each.
  std::uint32_t* scratch = nullptr;  ///< As large as `masks`.
  int rows = 0;
  int words = 0;
};

}  // namespace maskwright::kernels
