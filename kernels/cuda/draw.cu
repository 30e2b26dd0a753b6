// A thread turns one row's sampling settings into its Draw.
#include "kernels/cuda/launch.h"
#include "kernels/cuda/warps.h"
#include "kernels/draw.h"

namespace maskwright::kernels {
namespace {

constexpr int kThreads = 4 * kWarpLanes;

__global__ void __launch_bounds__(kThreads) draw_kernel(DrawJob job) {
  const int row = static_cast<int>(blockIdx.x) * kThreads + thread_index();
  if (row < job.rows.count) job.draws[row] = draw_of_row(job, row);
}

}  // namespace

cudaError_t launch(DrawJob job, cudaStream_t stream) {
  return start(draw_kernel, dim3((job.rows.count + kThreads - 1) / kThreads), kThreads, job,
               stream);
}

}  // namespace maskwright::kernels
