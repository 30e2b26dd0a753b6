// Tokens sampled from one row in host memory.
#pragma once

#include <cstdint>
#include <vector>

#include "kernels/kernels.h"
#include "kernels/sampling.h"

namespace maskwright::kernels {

/// Kept between rows, so that sampling stops allocating.
struct SampleScratch {
  std::vector<float> logits;
  std::vector<float> tile_best;
  std::vector<std::uint64_t> tile_weight;
  std::vector<float> group_best;
  std::vector<Candidate> shortlist;
  std::vector<Candidate> ranked;
};

Choice sample_row(InstructionSet set, const SampleJob& job, int row, SampleScratch& scratch);

}  // namespace maskwright::kernels
