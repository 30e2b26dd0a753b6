// How a warp reaches a row of logits 16 bytes at a time, whatever the row's alignment.
//
// A pack is 16 bytes of logits at an aligned address, so a row's first and last pack may hang over
// its ends. In one turn, the warp's 32 lanes take 32 neighbouring packs. A strip is kPacks such
// turns: 1,024 float32 logits, for example, are 8 turns of 4 logits for each lane.
//
// The strip's mask bits are read once, a word for each lane. They are shifted to line up with the
// packs, and shuffles then bring each lane the bits that it needs.
#pragma once

#include <cstdint>

#include "kernels/cuda/warps.h"
#include "kernels/jobs.h"

#if defined(__clang__) && defined(__CUDA__)
__device__ void __stwb(uint4* to, uint4 value);  // NOLINT: clang-tidy's own headers lack it.
#endif

namespace maskwright::kernels {

struct Pack {
  std::uint32_t words[4];
};

/// `Element` is the unsigned integer that has a logit's size.
template <class Element, int Tokens>
class Strip {
 public:
  static constexpr int kPackTokens = sizeof(Pack) / sizeof(Element);
  static constexpr int kWordTokens = kPackTokens / 4;
  static constexpr int kPacks = Tokens / (kWarpLanes * kPackTokens);
  static constexpr std::uint32_t kWholePack = (1U << kPackTokens) - 1;
  static_assert(Tokens <= kWarpLanes * kWordBits);

  /// Enough for a row at any alignment.
  MASKWRIGHT_PORTABLE static int count(int width) {
    return (width + kPackTokens - 1 + Tokens - 1) / Tokens;
  }

  /// The strip that holds a token.
  __device__ static int index_of(const Element* row, int token) {
    return (token + overhang_of(row)) / Tokens;
  }

  __device__ Strip(Element* row, int width, int index)
      : row_(row), width_(width), index_(index), overhang_(overhang_of(row)) {}

  /// This lane's word of the strip's bits, given `word(index)` for the row's own words.
  template <class Word>
  __device__ std::uint32_t read_bits(Word word) const {
    if (lane_index() >= Tokens / kWordBits) return 0;
    const int own = index_ * (Tokens / kWordBits) + lane_index();
    return overhang_ == 0 ? word(own) : __funnelshift_l(word(own - 1), word(own), overhang_);
  }

  /// The bits of this lane's pack, out of what read_bits() gave the warp.
  __device__ static std::uint32_t bits_of(int turn, std::uint32_t read) {
    const int first = place(turn);
    return (__shfl_sync(kAllLanes, read, first / kWordBits) >> (first % kWordBits)) & kWholePack;
  }

  /// It is negative in a first pack that hangs over.
  __device__ int first_token(int turn) const { return index_ * Tokens + place(turn) - overhang_; }

  __device__ bool is_inside(int turn) const {
    return first_token(turn) >= 0 && first_token(turn) + kPackTokens <= width_;
  }

  // These two are only for a pack that is inside the row.

  __device__ Pack load(int turn) const {
    const uint4 words = *reinterpret_cast<const uint4*>(&element(turn, 0));
    return {{words.x, words.y, words.z, words.w}};
  }

  /// An ordinary store. Written as an assignment, nvcc splits it into four.
  __device__ void store(int turn, const Pack& pack) const {
    __stwb(reinterpret_cast<uint4*>(&element(turn, 0)),
           uint4{pack.words[0], pack.words[1], pack.words[2], pack.words[3]});
  }

  __device__ Element& element(int turn, int at) const { return row_[first_token(turn) + at]; }

 private:
  __device__ static int overhang_of(const Element* row) {
    return static_cast<int>(reinterpret_cast<std::uintptr_t>(row) % sizeof(Pack) / sizeof(Element));
  }
  __device__ static int place(int turn) { return (turn * kWarpLanes + lane_index()) * kPackTokens; }

  Element* row_;
  int width_;
  int index_;
  int overhang_;
};

}  // namespace maskwright::kernels
