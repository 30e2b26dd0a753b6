// The passes that kernels/sampling.h asks for, by one block for each row. All its threads run that
// algorithm in step, and see the same result from every pass.
//
// The row is cut into at most one tile for each thread, and warps take tiles in turn. The first
// pass notes each tile's best logit in shared memory. Later passes skip the tiles whose best cannot
// matter, so greedy and top-k sampling read the row once, and then about k tiles. In a small
// job, survey.cu can do the first passes beforehand, in more blocks.
#include "kernels/cuda/launch.h"
#include "kernels/cuda/tiled_row.h"
#include "kernels/sampling.h"

namespace maskwright::kernels {
namespace {

constexpr int kBlockWarps = 32;
constexpr int kThreads = kBlockWarps * kWarpLanes;
constexpr int kBinBits = 10;  // A bin for each thread.
static_assert(1 << kBinBits == kThreads && kThreads == Survey::kMostTiles);

struct Tiles {
  float best[kThreads];
  std::uint64_t weight[kThreads];  ///< In the last tally.
  std::uint64_t start[kThreads];   ///< The weight of the tiles before.
  std::uint32_t bins[kThreads];    ///< For adjust(), whether a tile's best logit is out of date.
  Candidate top[kMostTopLogprobs];
  std::uint32_t top_count;
  // These are seldom needed, and registers are short.
  LogSoftmax log_softmax;
  int index;
  bool adjusts;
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
  __device__ BlockRow(const SampleJob& job, int index, Tiles& tiles)
      : job_(job), row_(job, index), tiles_(tiles) {
    if (thread_index() == 0) {
      tiles_.index = index;
      tiles_.adjusts = job.adjusts(index);
    }
    if (job.surveys == nullptr) return;
    const Survey& survey = job.surveys[blockIdx.x];
    if (thread_index() < row_.tile_count()) {
      tiles_.best[thread_index()] = survey.best[thread_index()];
      tiles_.weight[thread_index()] = survey.weight[thread_index()];
    }
    has_weights_ =
        first_odds(job.draws[index], job.adjusts(index), row_.largest(survey.best)).scale != 0;
  }

  __device__ float find_best() {
    const bool is_surveyed = job_.surveys != nullptr && !row_.is_level();
    for (int tile = warp_index(); tile < row_.tile_count() && !is_surveyed; tile += kBlockWarps) {
      const float best = row_.best_in(tile);
      if (lane_index() == 0) tiles_.best[tile] = best;
    }
    __syncthreads();
    return row_.largest(tiles_.best);
  }

  __device__ void level() {
    row_.level();
    has_weights_ = false;
    __syncthreads();  // Other warps may still be reading the tiles.
  }

  __device__ bool adjusts() const { return Type == LogitType::kFloat32 && tiles_.adjusts; }

  /// A tile is read again only if its best logit may have changed.
  __device__ float adjust() {
    const Adjustments& list = job_.adjustments[index()];
    tiles_.bins[thread_index()] = 0;
    __syncthreads();
#pragma unroll 1
    for (int at = thread_index(); at < list.count; at += kThreads) {
      Adjustment& item = list.items[at];
      item.original = load(item.token);
      const float before = row_.is_level() ? 0 : item.original;
      const float after = adjusted(before, item, list.penalties);
      store(item.token, after);
      const int tile = row_.tile_of(item.token);
      if (fmaxf(before, after) >= tiles_.best[tile]) atomicOr(&tiles_.bins[tile], 1U);
    }
    __syncthreads();
    for (int tile = warp_index(); tile < row_.tile_count(); tile += kBlockWarps) {
      if (tiles_.bins[tile] == 0) continue;
      const float best = row_.best_in(tile);
      if (lane_index() == 0) tiles_.best[tile] = best;
    }
    __syncthreads();
    return row_.largest(tiles_.best);
  }

  /// The draw ends with a barrier, so no warp is still reading the row.
  __device__ float restore(std::int32_t token) {
    const Adjustments& list = job_.adjustments[index()];
#pragma unroll 1
    for (int at = thread_index(); at < list.count; at += kThreads) {
      store(list.items[at].token, list.items[at].original);
    }
    __syncthreads();
    return load(token);
  }

  __device__ void keep(const LogSoftmax& log_softmax) {
    if (thread_index() == 0) tiles_.log_softmax = log_softmax;
  }
  __device__ LogSoftmax kept() const { return tiles_.log_softmax; }

  /// Gathers the k best in any order, and then each counts those that outrank it.
  __device__ void list_top(int k, const LogSoftmax& log_softmax) {
    if (thread_index() == 0) tiles_.top_count = 0;
    const Candidate floor = find_floor(k, log_softmax.best);
    for (int tile = warp_index(); tile < row_.tile_count(); tile += kBlockWarps) {
      if (tiles_.best[tile] < floor.logit) continue;
      row_.for_each_candidate(tile, [&](const Candidate& next) {
        if (next.reaches(floor)) tiles_.top[atomicAdd(&tiles_.top_count, 1U)] = next;
      });
    }
    __syncthreads();
    const auto found = static_cast<int>(tiles_.top_count);
    Choice* const ranked = job_.top_logprobs[index()].ranked;
    if (thread_index() < found) {
      const Candidate own = tiles_.top[thread_index()];
      int rank = 0;
#pragma unroll 1
      for (int other = 0; other < found; ++other) rank += own.reaches(tiles_.top[other]) ? 0 : 1;
      ranked[rank] = log_softmax.of(own);
    } else if (thread_index() < k) {
      ranked[thread_index()] = Choice{};
    }
  }

  /// A radix selection. Each round counts the keys from `low` to `high` into bins, and narrows the
  /// range to the bin that holds the k-th, until that is the last of its bin.
  __device__ Candidate find_floor(int k, float best) {
    const RankKeys keys(row_.width());
    std::uint64_t low = keys.of({bound_on_floor(k), keys.last_token()});
    std::uint64_t high = keys.of({best, 0});
    for (std::uint32_t wanted = k;;) {
      const int shift = max(bit_width(high - low) - kBinBits, 0);
      const Share bin = share_in_block(count_bins(keys, low, high, shift));
      if (bin.total < wanted) return lowest_floor();
      // Thread 0 has the highest bin.
      const std::uint64_t own_low = low + (std::uint64_t{kThreads - 1 - threadIdx.x} << shift);
      const Narrowed found = broadcast(
          bin.holds(wanted - 1), Narrowed{own_low, wanted - static_cast<std::uint32_t>(bin.start),
                                          static_cast<std::uint32_t>(bin.size)});
      if (found.wanted == found.size) return keys.candidate(found.low);
      const std::uint64_t bin_high = found.low + ((std::uint64_t{1} << shift) - 1);
      high = bin_high < high ? bin_high : high;
      low = found.low;
      wanted = found.wanted;
    }
  }

  __device__ std::uint64_t tally(const Odds& odds) {
    for (int tile = warp_index(); tile < row_.tile_count() && !has_weights_; tile += kBlockWarps) {
      const std::uint64_t weight =
          odds.rules_out(tiles_.best[tile]) ? 0 : row_.weight_of(tile, odds);
      if (lane_index() == 0) tiles_.weight[tile] = weight;
    }
    has_weights_ = false;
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
      row_.for_each_pack(warp_index() * kWarpLanes + owner, [&](const Values& values) {
        std::uint64_t weight = 0;
        values.for_each([&](const Candidate& next) { weight += odds.weight(next); });
        const Share share = share_in_warp(weight);
        // Once the picked token is passed, this unsigned number wraps around, so no later token
        // matches.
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
  using Values = typename TiledRow<Type>::Values;

  struct Narrowed {
    std::uint64_t low;
    std::uint32_t wanted;
    std::uint32_t size;
  };

  __device__ int index() const { return tiles_.index; }

  // These two are only for float32.

  __device__ float load(int token) const {
    return same_bits<float>(std::uint32_t{row_.element(token)});
  }
  __device__ void store(int token, float logit) const {
    if constexpr (Type == LogitType::kFloat32)
      row_.element(token) = same_bits<std::uint32_t>(logit);
  }

  /// Thread t stands for tile t.
  __device__ std::uint64_t own_weight() const {
    return thread_index() < row_.tile_count() ? tiles_.weight[thread_index()] : 0;
  }

  /// A quick lower bound on the k-th best logit. Each tile's best logit is a candidate's, so the
  /// k-th best of those is reached by k candidates.
  __device__ float bound_on_floor(int k) const {
    if (k > row_.tile_count()) return -FLT_MAX;
    Candidate own{-INFINITY, thread_index()};
    int rank = 0;
    if (own.token < row_.tile_count()) {
      own.logit = tiles_.best[own.token];
      for (int tile = 0; tile < row_.tile_count(); ++tile) {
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
    for (int tile = warp_index(); tile < row_.tile_count(); tile += kBlockWarps) {
      if (tiles_.best[tile] < least) continue;
      row_.for_each_candidate(tile, [&](const Candidate& next) {
        if (!(next.logit >= least)) return;
        const std::uint64_t key = keys.of(next);
        if (key < low || key > high) return;
        atomicAdd(&tiles_.bins[kThreads - 1 - ((key - low) >> shift)], 1U);
      });
    }
    __syncthreads();
    return tiles_.bins[thread_index()];
  }

  const SampleJob& job_;
  TiledRow<Type> row_;
  Tiles& tiles_;
  bool has_weights_ = false;  // A survey has computed the tiles' weights for the next tally.
};

template <LogitType Type>
__global__ void __launch_bounds__(kThreads, 1) sample_kernel(SampleJob job) {
  __shared__ Tiles tiles;
  const int row = warp_uniform(job.rows[static_cast<int>(blockIdx.x)]);
  if (row < 0 || row >= job.logits.rows) return;
  const Draw& draw = job.draws[row];
  BlockRow<Type> passes(job, row, tiles);
  const Choice choice = choose(passes, draw);
  if (thread_index() == 0) job.choices[tiles.index] = choice;
}

}  // namespace

cudaError_t launch(SampleJob job, cudaStream_t stream) {
  if (job.rows.count >= kRowsThatFillADevice) job.surveys = nullptr;
  if (job.surveys != nullptr) {
    if (const cudaError_t status = launch_survey(job, stream); status != cudaSuccess) return status;
  }
  auto* kernel = sample_kernel<LogitType::kFloat32>;
  if (job.logits.type == LogitType::kFloat16) kernel = sample_kernel<LogitType::kFloat16>;
  if (job.logits.type == LogitType::kBfloat16) kernel = sample_kernel<LogitType::kBfloat16>;
  return start(kernel, dim3(job.rows.count), kThreads, job, stream);
}

}  // namespace maskwright::kernels
