// The CUDA kernels, as host code sees them. Each function queues its work on the current device.
#pragma once

#include <cuda_runtime_api.h>

#include "kernels/jobs.h"
#include "kernels/recipe_code.h"

namespace maskwright::kernels {

// A job must have at least one row.
[[nodiscard]] cudaError_t launch(ApplyJob job, cudaStream_t stream);
[[nodiscard]] cudaError_t launch(SampleJob job, cudaStream_t stream);
[[nodiscard]] cudaError_t launch(DrawJob job, cudaStream_t stream);
[[nodiscard]] cudaError_t launch(ExpandJob job, cudaStream_t stream);

/// Fills in the job's surveys. Launching the job does this first, where it pays.
[[nodiscard]] cudaError_t launch_survey(SampleJob job, cudaStream_t stream);

/// Fails if this build has no code that the current device can run.
[[nodiscard]] cudaError_t load_kernels();

}  // namespace maskwright::kernels
