// Splits the two passes that read a whole row over many blocks, with a warp for each tile.
//
// One kernel notes each tile's best logit. A second, which then knows the best of the row, notes
// each tile's weight under the odds that the draw starts with. The block that samples the row takes
// both as its first passes, and its later ones skip most tiles. So a row of 128k logits is read by
// 63 blocks, at the cost of two more launches, and no block ever waits for another.
//
// Invariant: a tile's numbers come from the same code as in one block, and weights are integers, so
// the token is the same.
#include "kernels/cuda/launch.h"
#include "kernels/cuda/tiled_row.h"

namespace maskwright::kernels {
namespace {

constexpr int kBlockWarps = 4;
constexpr int kThreads = kBlockWarps * kWarpLanes;

enum class Pass : std::uint8_t { kBests, kWeights };

template <LogitType Type, Pass Which>
__global__ void __launch_bounds__(kThreads) survey_kernel(SampleJob job) {
  const int index = warp_uniform(job.rows[static_cast<int>(blockIdx.y)]);
  if (index < 0 || index >= job.logits.rows) return;
  const TiledRow<Type> row(job, index);
  const int tile = static_cast<int>(blockIdx.x) * kBlockWarps + warp_index();
  if (tile >= row.tile_count()) return;
  Survey& survey = job.surveys[blockIdx.y];
  if constexpr (Which == Pass::kBests) {
    const float best = row.best_in(tile);
    if (lane_index() == 0) survey.best[tile] = best;
  } else {
    const Odds odds = first_odds(job.draws[index], job.adjusts(index), row.largest(survey.best));
    const bool is_needed = odds.scale != 0 && !odds.rules_out(survey.best[tile]);
    const std::uint64_t weight = is_needed ? row.weight_of(tile, odds) : 0;
    if (lane_index() == 0) survey.weight[tile] = weight;
  }
}

template <LogitType Type>
cudaError_t start_survey(const SampleJob& job, cudaStream_t stream) {
  const int tiles = TiledRow<Type>::count_tiles(job.logits.width);
  const dim3 grid((tiles + kBlockWarps - 1) / kBlockWarps, job.rows.count);
  const cudaError_t status = start(survey_kernel<Type, Pass::kBests>, grid, kThreads, job, stream);
  if (status != cudaSuccess) return status;
  return start(survey_kernel<Type, Pass::kWeights>, grid, kThreads, job, stream);
}

}  // namespace

cudaError_t launch_survey(SampleJob job, cudaStream_t stream) {
  if (job.logits.type == LogitType::kFloat16) return start_survey<LogitType::kFloat16>(job, stream);
  if (job.logits.type == LogitType::kFloat32) return start_survey<LogitType::kFloat32>(job, stream);
  return start_survey<LogitType::kBfloat16>(job, stream);
}

}  // namespace maskwright::kernels
