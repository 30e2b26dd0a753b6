// What the kernels work on. These are plain views, in C++17, so that device code can read them.
#pragma once

#include <cstddef>
#include <cstdint>

/// Marks code that runs on both the host and the device.
#ifdef __CUDACC__
#define MASKWRIGHT_PORTABLE __host__ __device__ __forceinline__
#else
#define MASKWRIGHT_PORTABLE [[gnu::always_inline]] inline
#endif

namespace maskwright::kernels {

constexpr int kWordBits = 32;

/// The widest row. It keeps positions in 32 bits, and sums of weights in 64.
constexpr int kMaxWidth = 1 << 30;

constexpr std::size_t words_for(std::size_t tokens) { return (tokens + kWordBits - 1) / kWordBits; }

enum class LogitType : std::uint8_t { kFloat32, kFloat16, kBfloat16 };

constexpr std::size_t size_of(LogitType type) { return type == LogitType::kFloat32 ? 4 : 2; }

constexpr std::uint32_t minus_infinity_bits(LogitType type) {
  if (type == LogitType::kFloat32) return 0xFF800000U;
  return type == LogitType::kFloat16 ? 0xFC00U : 0xFF80U;
}

/// Rows need no more alignment than one logit has.
struct Logits {
  void* data = nullptr;
  LogitType type = LogitType::kFloat32;
  int rows = 0;
  int width = 0;
  std::ptrdiff_t stride = 0;  ///< In logits, from one row to the next.

  /// `Element` has the size of one logit.
  template <class Element>
  MASKWRIGHT_PORTABLE Element* row(int index) const {
    return static_cast<Element*>(data) + index * stride;
  }
};

/// Token t is bit t % 32 of word t / 32, and a set bit allows it. Tokens past the last word are
/// padding, which is never allowed.
struct Masks {
  const std::uint32_t* data = nullptr;
  int words = 0;
  std::ptrdiff_t stride = 0;  ///< In words. Zero gives every row the same mask.
};

/// The rows that a job works on. Others are left alone, and an index that names no row is skipped.
struct RowList {
  int count = 0;
  const std::int32_t* indices = nullptr;  ///< Null stands for the first `count` rows.

  MASKWRIGHT_PORTABLE int operator[](int item) const {
    return indices == nullptr ? item : indices[item];
  }
};

/// Sets the logits that the masks do not allow to minus infinity. The others keep their bits.
struct ApplyJob {
  Logits logits;
  Masks masks;
  RowList rows;
};

/// How one row is sampled. make_draw() fills it in.
struct Draw {
  std::uint64_t key = 0;  ///< All the randomness.
  float scale = 0;        ///< log2(e) / temperature.
  float widest_gap = 0;   ///< How far min-p lets a logit be below the best.
  float top_p = 1;
  std::int32_t top_k = 0;  ///< Zero keeps every token, and one is greedy.
  bool wants_logprob = false;
  std::uint8_t top_logprobs = 0;  ///< At most kMostTopLogprobs, and only with wants_logprob.
};

constexpr int kMostTopLogprobs = 32;

/// What changes one token's logit before the draw.
struct Adjustment {
  std::int32_t token = 0;
  float bias = 0;
  std::uint32_t output_uses : 31;
  std::uint32_t is_in_prompt : 1;
  float original = 0;  ///< The logit before it was adjusted, kept to restore it.
};

struct Penalties {
  float repetition = 1;
  float frequency = 0;
  float presence = 0;
};

/// One row's biases and penalties. Its tokens are all different, and inside the row.
struct Adjustments {
  Adjustment* items = nullptr;
  int count = 0;
  Penalties penalties;
};

struct Choice {
  std::int32_t token = -1;  ///< Negative only if the mask allows nothing.
  float logprob = 0;        ///< Among the allowed tokens at temperature 1, before any adjustment.
};

/// Likeliest first. If fewer tokens have a chance than were asked for, the rest are negative.
struct TopLogprobs {
  Choice ranked[kMostTopLogprobs];
};

/// Device memory in which several blocks leave what they found out about the tiles of one row.
struct Survey {
  static constexpr int kMostTiles = 1024;

  float best[kMostTiles];
  std::uint64_t weight[kMostTiles];
};

/// A job with this many rows has enough blocks without splitting them.
constexpr int kRowsThatFillADevice = 64;

/// Picks a token that the mask allows from each listed row. The logits are only read, except that
/// a row with adjustments is changed in place and then put back.
struct SampleJob {
  Logits logits;
  Masks masks;
  RowList rows;
  const Draw* draws = nullptr;  ///< One for each row of logits, as are the choices.
  Choice* choices = nullptr;
  const Adjustments* adjustments = nullptr;  ///< Null, or one for each row of float32 logits.
  TopLogprobs* top_logprobs = nullptr;       ///< One for each row, if any draw asks for them.
  /// Given one for each listed row, a device splits the rows of a small job over several blocks.
  Survey* surveys = nullptr;

  MASKWRIGHT_PORTABLE bool adjusts(int row) const {
    return adjustments != nullptr && adjustments[row].count > 0;
  }
};

/// A value for each row, or else one for all.
template <class Value>
struct PerRow {
  Value common{};
  const Value* each = nullptr;

  MASKWRIGHT_PORTABLE Value operator[](int row) const {
    return each == nullptr ? common : each[row];
  }
};

/// Makes draws from settings that may be in device memory, where they cannot be checked first. So a
/// setting that is out of range is clamped, and a NaN counts as zero.
struct DrawJob {
  PerRow<float> temperature;
  PerRow<std::int64_t> top_k;
  PerRow<float> top_p;
  PerRow<float> min_p;
  PerRow<std::int64_t> seed;  ///< Rows that share one seed use its steps 0, 1, 2...
  RowList rows;               ///< Without indices.
  Draw* draws = nullptr;
};

/// One row's mask, cut or padded to the row's width.
class RowMask {
 public:
  MASKWRIGHT_PORTABLE RowMask(const Masks& masks, int row, int width)
      : words_(masks.data + row * masks.stride), count_(masks.words), width_(width) {}

  /// The bits of word `index`, which may be any number, that stand for logits.
  MASKWRIGHT_PORTABLE std::uint32_t present(int index) const {
    const int left = width_ - index * kWordBits;
    if (index < 0 || left <= 0) return 0;
    return left >= kWordBits ? ~0U : (1U << left) - 1;
  }

  MASKWRIGHT_PORTABLE std::uint32_t allowed(int index) const {
    return (index >= 0 && index < count_ ? words_[index] : 0U) & present(index);
  }

  MASKWRIGHT_PORTABLE std::uint32_t denied(int index) const {
    return ~allowed(index) & present(index);
  }

 private:
  const std::uint32_t* words_;
  int count_;
  int width_;
};

}  // namespace maskwright::kernels
