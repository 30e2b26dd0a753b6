// Expands recipes on the device. One block turns one row's code (kernels/recipe_code.h) into its
// bitmask. A run of tokens either allows them all or denies them all, so threads patch them in any
// order. They wait for each other only between runs and between passes.
#include "kernels/cuda/launch.h"
#include "kernels/cuda/warps.h"

namespace maskwright::kernels {
namespace {

constexpr int kBlockWarps = 16;
constexpr int kThreads = kBlockWarps * kWarpLanes;

__device__ std::uint32_t base_word(const std::uint32_t* pool, const std::uint32_t* base,
                                   int index) {
  std::uint32_t word = pool[base[0] + index];
  if (base[1] != kAbsent) word &= pool[base[1] + index];
  if (base[2] != kAbsent) word &= ~pool[base[2] + index];
  if (base[3] != kAbsent) word &= ~pool[base[3] + index];
  return word;
}

__device__ void patch(std::uint32_t* mask, std::uint32_t token, bool allows) {
  const std::uint32_t bit = 1U << (token % kWordBits);
  if (allows) {
    atomicOr(&mask[token / kWordBits], bit);
  } else {
    atomicAnd(&mask[token / kWordBits], ~bit);
  }
}

/// Returns the code that follows the run.
__device__ const std::uint32_t* patch_run(const std::uint32_t* pool, const std::uint32_t* run,
                                          std::uint32_t* mask, bool allows) {
  const std::uint32_t* tokens = run + 2;
  const std::uint32_t* lists = tokens + run[0];
  for (std::uint32_t at = thread_index(); at < run[0]; at += kThreads) {
    patch(mask, tokens[at], allows);
  }
  for (std::uint32_t index = warp_index(); index < run[1]; index += kBlockWarps) {
    const std::uint32_t* list = pool + lists[index];
    for (std::uint32_t at = lane_index(); at < list[-1]; at += kWarpLanes) {
      patch(mask, list[at], allows);
    }
  }
  return lists + run[1];
}

/// Writes the pass that follows its first word. Returns the code that follows the pass.
__device__ const std::uint32_t* write_pass(const ExpandJob& job, const std::uint32_t* code,
                                           std::uint32_t bases, std::uint32_t* mask,
                                           bool overwrites) {
  if (overwrites || bases > 0) {
    for (int index = thread_index(); index < job.words; index += kThreads) {
      std::uint32_t word = overwrites ? 0 : mask[index];
      for (std::uint32_t base = 0; base < bases; ++base) {
        word |= base_word(job.pool, code + base * kBaseWords, index);
      }
      mask[index] = word;
    }
  }
  code += bases * kBaseWords;
  const std::uint32_t runs = *code++;
  for (std::uint32_t run = 0; run < runs; ++run) {
    __syncthreads();
    code = patch_run(job.pool, code, mask, run % 2 == 0);
  }
  return code;
}

__global__ void __launch_bounds__(kThreads) expand_kernel(ExpandJob job) {
  const std::uint32_t* code = job.program + job.program[blockIdx.x];
  std::uint32_t* mask = job.masks + std::size_t{blockIdx.x} * job.words;
  std::uint32_t* scratch = job.scratch + std::size_t{blockIdx.x} * job.words;
  if (code[0] == kDense) {
    for (int index = thread_index(); index < job.words; index += kThreads)
      mask[index] = code[1 + index];
    return;
  }
  for (bool is_first = true;; is_first = false) {
    const std::uint32_t head = *code++;
    const bool in_scratch = (head & kInScratch) != 0;
    code = write_pass(job, code, head & ~(kMorePasses | kInScratch), in_scratch ? scratch : mask,
                      is_first || in_scratch);
    if (in_scratch) {
      __syncthreads();
      for (int index = thread_index(); index < job.words; index += kThreads)
        mask[index] |= scratch[index];
    }
    if ((head & kMorePasses) == 0) return;
    __syncthreads();
  }
}

}  // namespace

cudaError_t launch(ExpandJob job, cudaStream_t stream) {
  return start(expand_kernel, dim3(job.rows), kThreads, job, stream);
}

cudaError_t load_kernels() {
  cudaFuncAttributes attributes{};
  return cudaFuncGetAttributes(&attributes, expand_kernel);
}

}  // namespace maskwright::kernels
