// A warp masks a strip of 1,024 logits. If the strip's 32 mask words deny nothing, it is done after
// one coalesced read. Otherwise a pack with nothing denied is not touched, one with everything
// denied is written without being read, and only the rest are read, blended and written. A lane
// starts all its reads before it needs the first.
#include <algorithm>

#include "kernels/cuda/launch.h"
#include "kernels/cuda/strip.h"

namespace maskwright::kernels {
namespace {

constexpr int kBlockWarps = 4;
constexpr int kMaxGridHeight = 65535;

template <class Element>
using ApplyStrip = Strip<Element, 1024>;

template <class Element>
__device__ Pack blend(Pack pack, std::uint32_t denied, Element fill) {
  constexpr int kPerWord = ApplyStrip<Element>::kWordTokens;
  constexpr std::uint32_t kOnes = static_cast<Element>(~0U);
#pragma unroll
  for (int at = 0; at < ApplyStrip<Element>::kPackTokens; ++at) {
    const int shift = at % kPerWord * (kWordBits / kPerWord);
    std::uint32_t& word = pack.words[at / kPerWord];
    if ((denied >> at) & 1U) word = (word & ~(kOnes << shift)) | std::uint32_t{fill} << shift;
  }
  return pack;
}

template <class Element>
__device__ void mask_strip(const ApplyStrip<Element>& strip, const RowMask& mask, Element fill) {
  using Shape = ApplyStrip<Element>;
  const std::uint32_t read = strip.read_bits([&](int index) { return mask.denied(index); });
  if (__ballot_sync(kAllLanes, read != 0) == 0) return;

  std::uint32_t denied[Shape::kPacks];
  Pack packs[Shape::kPacks] = {};
#pragma unroll
  for (int turn = 0; turn < Shape::kPacks; ++turn) {
    denied[turn] = Shape::bits_of(turn, read);
    const bool is_mixed = denied[turn] != 0 && denied[turn] != Shape::kWholePack;
    if (is_mixed && strip.is_inside(turn)) packs[turn] = strip.load(turn);
  }
#pragma unroll
  for (int turn = 0; turn < Shape::kPacks; ++turn) {
    if (denied[turn] == 0) continue;
    if (strip.is_inside(turn)) {
      strip.store(turn, blend(packs[turn], denied[turn], fill));
      continue;
    }
#pragma unroll 1
    for (std::uint32_t left = denied[turn]; left != 0; left &= left - 1) {
      strip.element(turn, __ffs(static_cast<int>(left)) - 1) = fill;
    }
  }
}

struct ApplyArguments {
  ApplyJob job;
  std::uint32_t fill;
};

template <class Element>
__global__ void __launch_bounds__(kBlockWarps* kWarpLanes) apply_kernel(ApplyArguments arguments) {
  const ApplyJob& job = arguments.job;
  const int strip = static_cast<int>(blockIdx.x) * kBlockWarps + warp_index();
  for (unsigned item = blockIdx.y; item < static_cast<unsigned>(job.rows.count);
       item += gridDim.y) {
    const int row = job.rows[static_cast<int>(item)];
    if (row < 0 || row >= job.logits.rows) continue;
    mask_strip<Element>({job.logits.row<Element>(row), job.logits.width, strip},
                        {job.masks, row, job.logits.width}, static_cast<Element>(arguments.fill));
  }
}

template <class Element>
cudaError_t start_apply(const ApplyJob& job, cudaStream_t stream) {
  const int strips = ApplyStrip<Element>::count(job.logits.width);
  const dim3 grid((strips + kBlockWarps - 1) / kBlockWarps,
                  std::min(job.rows.count, kMaxGridHeight));
  return start(apply_kernel<Element>, grid, kBlockWarps * kWarpLanes,
               ApplyArguments{job, minus_infinity_bits(job.logits.type)}, stream);
}

}  // namespace

cudaError_t launch(ApplyJob job, cudaStream_t stream) {
  return job.logits.type == LogitType::kFloat32 ? start_apply<std::uint32_t>(job, stream)
                                                : start_apply<std::uint16_t>(job, stream);
}

}  // namespace maskwright::kernels
