// The passes that kernels/sampling.h asks for, by one block for each row. All its threads run that
// algorithm in step, and see the same result from every pass.
//
// The row is cut into at most one tile for each thread, and warps take tiles in turn. The first
// pass notes each tile's best logit in shared memory. Later passes skip the tiles whose best cannot
// matter, so greedy and top-k sampling read the row once, and then about k tiles. No pass reads a
// pack whose logits are all masked, and nothing but the choice is written to global memory.
#include <cuda_fp16.h>

#include <type_traits>

#include "kernels/cuda/launch.h"
#include "kernels/cuda/strip.h"
#include "kernels/sampling.h"

namespace maskwright::kernels {
namespace {

constexpr int kBlockWarps = 32;
constexpr int kThreads = kBlockWarps * kWarpLanes;
constexpr int kBinBits = 10;  // A bin for each thread.
static_assert(1 << kBinBits == kThreads);

struct Tiles {
  float best[kThreads];
  std::uint64_t weight[kThreads];  ///< In the last tally.
  std::uint64_t start[kThreads];   ///< The weight of the tiles before.
  std::uint32_t bins[kThreads];
};

__device__ int bit_width(std::uint64_t value) {
  return 64 - __clzll(static_cast<long long>(value));
}

/// Candidates as integers, in the order of their rank. The two zeros are equal here too.
class RankKeys {
 public:
  __device__ explicit RankKeys(int width) : token_bits_(bit_width(width)) {}

  __device__ std::uint64_t of(const Candidate& candidate) const {
    const auto bits = same_bits<std::uint32_t>(candidate.logit);
    const std::uint32_t order = (bits & kSign) != 0 ? 0U - bits : bits | kSign;
    return std::uint64_t{order} << token_bits_ | (last_token() - candidate.token);
  }

  __device__ Candidate candidate(std::uint64_t key) const {
    const auto order = static_cast<std::uint32_t>(key >> token_bits_);
    return {same_bits<float>((order & kSign) != 0 ? order & ~kSign : 0U - order),
            last_token() - static_cast<std::int32_t>(key & last_token())};
  }

  __device__ std::int32_t last_token() const {
    return static_cast<std::int32_t>((1U << token_bits_) - 1);
  }

 private:
  static constexpr std::uint32_t kSign = 1U << 31U;

  int token_bits_;
};

template <LogitType Type>
class BlockRow {
 public:
  __device__ BlockRow(const SampleJob& job, int row, Tiles& tiles)
      : logits_(job.logits.row<Element>(row)),
        width_(job.logits.width),
        mask_(job.masks, row, width_),
        tile_strips_((Shape::count(width_) + kThreads - 1) / kThreads),
        tile_count_((Shape::count(width_) + tile_strips_ - 1) / tile_strips_),
        tiles_(tiles) {}

  __device__ float find_best() {
    for (int tile = warp_index(); tile < tile_count_; tile += kBlockWarps) {
      float best = -INFINITY;
      for_each_candidate(tile, [&](const Candidate& next) { best = fmaxf(next.logit, best); });
      best = warp_max(best);
      if (lane_index() == 0) tiles_.best[tile] = best;
    }
    __syncthreads();
    float best = -INFINITY;
    for (int tile = lane_index(); tile < tile_count_; tile += kWarpLanes) {
      best = fmaxf(best, tiles_.best[tile]);
    }
    return warp_uniform(warp_max(best));
  }

  __device__ void level() {
    is_level_ = true;
    __syncthreads();  // Other warps may still be reading the tiles.
  }

  /// A radix selection. Each round counts the keys from `low` to `high` into bins, and narrows the
  /// range to the bin that holds the k-th, until that is the last of its bin.
  __device__ Candidate find_floor(int k, float best) {
    const RankKeys keys(width_);
    std::uint64_t low = keys.of({bound_on_floor(k), keys.last_token()});
    std::uint64_t high = keys.of({best, 0});
    for (std::uint64_t wanted = k;;) {
      const int shift = max(bit_width(high - low) - kBinBits, 0);
      const Share bin = share_in_block(count_bins(keys, low, high, shift));
      if (bin.total < wanted) return lowest_floor();
      // Thread 0 has the highest bin.
      const std::uint64_t own_low = low + (std::uint64_t{kThreads - 1 - threadIdx.x} << shift);
      const Narrowed found =
          broadcast(bin.holds(wanted - 1), Narrowed{own_low, wanted - bin.start, bin.size});
      if (found.wanted == found.size) return keys.candidate(found.low);
      const std::uint64_t bin_high = found.low + ((std::uint64_t{1} << shift) - 1);
      high = bin_high < high ? bin_high : high;
      low = found.low;
      wanted = found.wanted;
    }
  }

  __device__ std::uint64_t tally(const Odds& odds) {
    for (int tile = warp_index(); tile < tile_count_; tile += kBlockWarps) {
      std::uint64_t weight = 0;
      if (!odds.rules_out(tiles_.best[tile])) {
        for_each_candidate(tile, [&](const Candidate& next) { weight += odds.weight(next); });
        weight = share_in_warp(weight).total;
      }
      if (lane_index() == 0) tiles_.weight[tile] = weight;
    }
    __syncthreads();
    const Share share = share_in_block(own_weight());
    tiles_.start[thread_index()] = share.start;
    return share.total;
  }

  /// The warp of the thread whose tile spans the offset goes through that tile.
  __device__ Candidate locate(const Odds& odds, std::uint64_t offset) const {
    Candidate pick{0, -1};
    const Share own{tiles_.start[thread_index()], own_weight(), 0};
    if (const unsigned owners = __ballot_sync(kAllLanes, own.holds(offset)); owners != 0) {
      const int owner = __ffs(static_cast<int>(owners)) - 1;
      offset -= __shfl_sync(kAllLanes, own.start, owner);
      for_each_pack(warp_index() * kWarpLanes + owner, [&](const Values& values) {
        std::uint64_t weight = 0;
        values.for_each([&](const Candidate& next) { weight += odds.weight(next); });
        const Share share = share_in_warp(weight);
        // Once it is passed, the offset wraps around, beyond every weight.
        std::uint64_t left = offset - share.start;
        values.for_each([&](const Candidate& next) {
          if (left < odds.weight(next)) pick = next;
          left -= odds.weight(next);
        });
        offset -= share.total;
      });
    }
    return broadcast(pick.token >= 0, pick);
  }

 private:
  using Element = std::conditional_t<Type == LogitType::kFloat32, std::uint32_t, std::uint16_t>;
  using Shape = Strip<Element, 512>;

  struct Narrowed {
    std::uint64_t low;
    std::uint64_t wanted;
    std::uint64_t size;
  };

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

  __device__ __forceinline__ Pack read(const Shape& strip, int turn, std::uint32_t allowed) const {
    constexpr int kPerWord = Shape::kWordTokens;
    Pack pack{};
    if (allowed == 0 || is_level_) return pack;
    if (strip.is_inside(turn)) return strip.load(turn);
#pragma unroll
    for (int at = 0; at < Shape::kPackTokens; ++at) {
      if (((allowed >> at) & 1U) == 0) continue;
      pack.words[at / kPerWord] |= std::uint32_t{strip.element(turn, at)}
                                   << (at % kPerWord * (kWordBits / kPerWord));
    }
    return pack;
  }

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
#pragma unroll
      for (int turn = 0; turn < Shape::kPacks; ++turn) {
        visit(Values{packs[turn], allowed >> (turn * Shape::kPackTokens), strip.first_token(turn)});
      }
    }
  }

  template <class Visit>
  __device__ __forceinline__ void for_each_candidate(int tile, Visit visit) const {
    for_each_pack(tile, [&](const Values& values) { values.for_each(visit); });
  }

  /// Thread t stands for tile t.
  __device__ std::uint64_t own_weight() const {
    return thread_index() < tile_count_ ? tiles_.weight[thread_index()] : 0;
  }

  /// The k best tiles hold k candidates that are at least this good.
  __device__ float bound_on_floor(int k) const {
    if (k > tile_count_) return -FLT_MAX;
    Candidate own{-INFINITY, thread_index()};
    int rank = 0;
    if (own.token < tile_count_) {
      own.logit = tiles_.best[own.token];
      for (int tile = 0; tile < tile_count_; ++tile) {
        rank += Candidate{tiles_.best[tile], tile}.reaches(own) ? 1 : 0;
      }
    }
    return fmaxf(broadcast(rank == k, own.logit), -FLT_MAX);
  }

  /// Returns the count of this thread's bin.
  __device__ std::uint32_t count_bins(const RankKeys& keys, std::uint64_t low, std::uint64_t high,
                                      int shift) {
    tiles_.bins[thread_index()] = 0;
    __syncthreads();
    const float least = keys.candidate(low).logit;
    for (int tile = warp_index(); tile < tile_count_; tile += kBlockWarps) {
      if (tiles_.best[tile] < least) continue;
      for_each_candidate(tile, [&](const Candidate& next) {
        if (!(next.logit >= least)) return;
        const std::uint64_t key = keys.of(next);
        if (key < low || key > high) return;
        atomicAdd(&tiles_.bins[kThreads - 1 - ((key - low) >> shift)], 1U);
      });
    }
    __syncthreads();
    return tiles_.bins[thread_index()];
  }

  Element* logits_;
  int width_;
  RowMask mask_;
  int tile_strips_;
  int tile_count_;
  Tiles& tiles_;
  bool is_level_ = false;
};

template <LogitType Type>
__global__ void __launch_bounds__(kThreads, 1) sample_kernel(SampleJob job) {
  __shared__ Tiles tiles;
  const int row = warp_uniform(job.rows[static_cast<int>(blockIdx.x)]);
  if (row < 0 || row >= job.logits.rows) return;
  const Draw& draw = job.draws[row];
  BlockRow<Type> passes(job, row, tiles);
  const Choice choice = choose(passes, draw);
  if (thread_index() == 0) job.choices[row] = choice;
}

}  // namespace

cudaError_t launch(SampleJob job, cudaStream_t stream) {
  auto* kernel = sample_kernel<LogitType::kFloat32>;
  if (job.logits.type == LogitType::kFloat16) kernel = sample_kernel<LogitType::kFloat16>;
  if (job.logits.type == LogitType::kBfloat16) kernel = sample_kernel<LogitType::kBfloat16>;
  return start(kernel, dim3(job.rows.count), kThreads, job, stream);
}

}  // namespace maskwright::kernels
