// A masked row of logits, cut into tiles of whole strips. A warp reads one tile at a time, and
// never a pack whose logits are all masked.
#pragma once

#include <cuda_fp16.h>

#include <type_traits>

#include "kernels/cuda/strip.h"
#include "kernels/sampling.h"

namespace maskwright::kernels {

template <LogitType Type>
class TiledRow {
 public:
  using Element = std::conditional_t<Type == LogitType::kFloat32, std::uint32_t, std::uint16_t>;
  using Shape = Strip<Element, 512>;

  /// One pack of one lane.
  struct Values {
    Pack pack;
    std::uint32_t allowed;
    int first_token;

    /// A masked token comes with a logit of -inf.
    template <class Visit>
    __device__ __forceinline__ void for_each(Visit visit) const {
#pragma unroll
      for (int at = 0; at < Shape::kPackTokens; ++at) {
        visit(Candidate{((allowed >> at) & 1U) != 0 ? logit(at) : -INFINITY, first_token + at});
      }
    }

    __device__ __forceinline__ float logit(int at) const {
      if constexpr (Type == LogitType::kFloat32) {
        return same_bits<float>(pack.words[at]);
      } else {
        const auto bits = static_cast<std::uint16_t>(pack.words[at / 2] >> (at % 2 * 16));
        return Type == LogitType::kFloat16 ? __half2float(__ushort_as_half(bits))
                                           : same_bits<float>(std::uint32_t{bits} << 16U);
      }
    }
  };

  MASKWRIGHT_PORTABLE static int strips_per_tile(int width) {
    return (Shape::count(width) + Survey::kMostTiles - 1) / Survey::kMostTiles;
  }
  MASKWRIGHT_PORTABLE static int count_tiles(int width) {
    return (Shape::count(width) + strips_per_tile(width) - 1) / strips_per_tile(width);
  }

  __device__ TiledRow(const SampleJob& job, int row)
      : logits_(job.logits.row<Element>(row)),
        width_(job.logits.width),
        mask_(job.masks, row, width_),
        tile_strips_(strips_per_tile(width_)),
        tile_count_(count_tiles(width_)) {}

  __device__ int width() const { return width_; }
  __device__ int tile_count() const { return tile_count_; }
  __device__ Element& element(int token) const { return logits_[token]; }
  __device__ int tile_of(int token) const { return Shape::index_of(logits_, token) / tile_strips_; }

  /// For a row in which no allowed logit is usable. From here on, a logit that is -inf or NaN is
  /// read as zero. That covers every logit, except those that are adjusted later.
  __device__ void level() { is_level_ = true; }
  __device__ bool is_level() const { return is_level_; }

  /// The whole warp visits together, in id order. A strip's reads all start before its first visit.
  template <class Visit>
  __device__ __forceinline__ void for_each_pack(int tile, Visit visit) const {
#pragma unroll 1
    for (int index = tile * tile_strips_; index < (tile + 1) * tile_strips_; ++index) {
      const Shape strip(logits_, width_, index);
      const std::uint32_t bits = strip.read_bits([&](int word) { return mask_.allowed(word); });
      if (__ballot_sync(kAllLanes, bits != 0) == 0) continue;
      Pack packs[Shape::kPacks];
      std::uint32_t allowed = 0;  // Of all the packs, since registers are short.
#pragma unroll
      for (int turn = 0; turn < Shape::kPacks; ++turn) {
        const std::uint32_t own = Shape::bits_of(turn, bits);
        packs[turn] = read(strip, turn, own);
        allowed |= own << (turn * Shape::kPackTokens);
      }
#pragma unroll kUnrolledVisits
      for (int turn = 0; turn < Shape::kPacks; ++turn) {
        visit(Values{packs[0], allowed >> (turn * Shape::kPackTokens), strip.first_token(turn)});
#pragma unroll
        for (int next = 1; next < Shape::kPacks; ++next) packs[next - 1] = packs[next];
      }
    }
  }

  template <class Visit>
  __device__ __forceinline__ void for_each_candidate(int tile, Visit visit) const {
    for_each_pack(tile, [&](const Values& values) { values.for_each(visit); });
  }

  __device__ __forceinline__ float best_in(int tile) const {
    float best = -INFINITY;
    for_each_candidate(tile, [&](const Candidate& next) { best = fmaxf(next.logit, best); });
    return warp_max(best);
  }

  __device__ __forceinline__ std::uint64_t weight_of(int tile, const Odds& odds) const {
    std::uint64_t weight = 0;
    for_each_candidate(tile, [&](const Candidate& next) { weight += odds.weight(next); });
    return share_in_warp(weight).total;
  }

  /// The largest of the values, of which there is one for each tile.
  __device__ __forceinline__ float largest(const float* by_tile) const {
    float best = -INFINITY;
#pragma unroll 1
    for (int tile = lane_index(); tile < tile_count_; tile += kWarpLanes) {
      best = fmaxf(best, by_tile[tile]);
    }
    return warp_uniform(warp_max(best));
  }

 private:
  // Unrolled visits overlap, and need more than the 64 registers that a thread has. These counts
  // are the ones with which nothing spills, as bench/gpu/inspect_code checks.
#if defined(__CUDA_ARCH__) && __CUDA_ARCH__ < 900
  static constexpr int kUnrolledVisits = Shape::kPacks == 2 ? 2 : 1;
#else
  static constexpr int kUnrolledVisits = 1;
#endif

  __device__ __forceinline__ Pack read(const Shape& strip, int turn, std::uint32_t allowed) const {
    constexpr int kPerWord = Shape::kWordTokens;
    Pack pack{};
    if (allowed == 0 || (is_level_ && Type != LogitType::kFloat32)) return pack;
    if (!is_level_ && strip.is_inside(turn)) return strip.load(turn);
#pragma unroll
    for (int at = 0; at < Shape::kPackTokens; ++at) {
      if (((allowed >> at) & 1U) == 0) continue;
      const std::uint32_t bits = strip.element(turn, at);
      if (is_level_ && !(same_bits<float>(bits) >= -FLT_MAX)) continue;
      pack.words[at / kPerWord] |= bits << (at % kPerWord * (kWordBits / kPerWord));
    }
    return pack;
  }

  Element* logits_;
  int width_;
  RowMask mask_;
  int tile_strips_;
  int tile_count_;
  bool is_level_ = false;
};

}  // namespace maskwright::kernels
