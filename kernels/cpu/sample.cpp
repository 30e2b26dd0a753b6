// The passes that kernels/sampling.h asks for, in vectors.
//
// The first pass notes the best logit of each tile of 128 tokens. Later passes skip the tiles whose
// best cannot matter, so greedy and top-k sampling read the row once, and then about k tiles. Top-k
// lists the few candidates that it finds there, and passes then go over that list instead. No pass
// reads the logits of a mask word that allows nothing.
#include "kernels/cpu/sample.h"

#include <algorithm>
#include <bit>
#include <functional>
#include <limits>
#include <span>
#include <utility>

#include "kernels/cpu/vectors.h"

namespace maskwright::kernels {
namespace {

constexpr int kTileWords = 4;
constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

constexpr auto kOutranks = [](const Candidate& a, const Candidate& b) { return !b.reaches(a); };

/// Tokens from `first` to `first + 31`, of which `bits` are allowed.
struct Word {
  const float* logits;
  int first;
  std::uint32_t bits;

  /// Takes the next allowed token out of the word.
  Candidate pop() {
    const int bit = std::countr_zero(bits);
    bits &= bits - 1;
    return {logits[bit], first + bit};
  }
};

template <std::size_t Bytes>
class VectorRow {
 public:
  VectorRow(float* logits, const SampleJob& job, int row, SampleScratch& scratch)
      : logits_(logits),
        width_(job.logits.width),
        tiles_(static_cast<int>(words_for(width_) + kTileWords - 1) / kTileWords),
        mask_(job.masks, row, width_),
        adjustments_(job.adjusts(row) ? job.adjustments[row] : Adjustments{}),
        top_(job.top_logprobs == nullptr ? nullptr : job.top_logprobs + row),
        scratch_(scratch) {
    scratch.tile_best.resize(tiles_);
    scratch.tile_weight.resize(tiles_);
  }

  [[gnu::always_inline]] float find_best() {
    float best = -kInfinity;
    for (int tile = 0; tile < tiles_; ++tile) {
      scratch_.tile_best[tile] = best_in(tile);
      best = larger(scratch_.tile_best[tile], best);
    }
    return best;
  }

  void level() {
    scratch_.logits.assign(width_, 0.0F);
    logits_ = scratch_.logits.data();
  }

  bool adjusts() const { return adjustments_.count > 0; }

  /// A tile is read again only if its best logit was lowered.
  [[gnu::always_inline]] float adjust() {
    adjusted_ = logits_;
    for (Adjustment& item : std::span(adjustments_.items, adjustments_.count)) {
      float& logit = logits_[item.token];
      item.original = logit;
      const int word = item.token / kWordBits;
      if ((mask_.allowed(word) >> (item.token % kWordBits) & 1U) == 0) continue;
      logit = adjusted(logit, item, adjustments_.penalties);
      float& best = scratch_.tile_best[word / kTileWords];
      best =
          item.original == best && logit < best ? best_in(word / kTileWords) : larger(logit, best);
    }
    return std::ranges::max(scratch_.tile_best);
  }

  float restore(std::int32_t token) {
    for (const Adjustment& item : std::span(adjustments_.items, adjustments_.count)) {
      adjusted_[item.token] = item.original;
    }
    return adjusted_[token];
  }

  void keep(const LogSoftmax& log_softmax) { log_softmax_ = log_softmax; }
  const LogSoftmax& kept() const { return log_softmax_; }

  [[gnu::always_inline]] void list_top(int k, const LogSoftmax& log_softmax) {
    find_floor(k, log_softmax.best);
    listed_from_ = kNan;  // Adjustments may follow.
    std::vector<Candidate>& listed = scratch_.shortlist;
    const int found = std::min(k, static_cast<int>(listed.size()));
    std::ranges::partial_sort(listed, listed.begin() + found, kOutranks);
    for (int rank = 0; rank < k; ++rank) {
      top_->ranked[rank] = rank < found ? log_softmax.of(listed[rank]) : Choice{};
    }
  }

  [[gnu::always_inline]] Candidate find_floor(int k, float /*best*/) {
    const float least = bound_on_floor(k);
    std::vector<Candidate>& shortlist = scratch_.shortlist;
    shortlist.clear();
    for (int tile = 0; tile < tiles_; ++tile) {
      if (scratch_.tile_best[tile] < least) continue;
      for (int part = 0; part < kTileWords; ++part) {
        Word word = word_of(tile, part);
        if (is_whole(word)) word.bits &= at_least(word, least);
        while (word.bits != 0) {
          if (const Candidate next = word.pop(); next.logit >= least) shortlist.push_back(next);
        }
      }
    }
    if (std::ssize(shortlist) <= tiles_) listed_from_ = least;  // Else vector passes are quicker.
    if (std::ssize(shortlist) < k) return lowest_floor();
    std::vector<Candidate>& ranked = scratch_.ranked = shortlist;
    std::ranges::nth_element(ranked, ranked.begin() + (k - 1), kOutranks);
    return ranked[k - 1];
  }

  [[gnu::always_inline]] std::uint64_t tally(const Odds& odds) {
    std::uint64_t total = 0;
    if (is_listed(odds)) {
      for (const Candidate& next : scratch_.shortlist) total += odds.weight(next);
      return total;
    }
    // The least logit above the floor. Above infinity there is none, so it is a NaN, which fails
    // every comparison.
    const float above_floor =
        odds.floor.logit == kInfinity ? kNan : std::nextafter(odds.floor.logit, kInfinity);
    for (int tile = 0; tile < tiles_; ++tile) {
      const bool is_out = odds.rules_out(scratch_.tile_best[tile]);
      total += scratch_.tile_weight[tile] = is_out ? 0 : weight_of(tile, odds, above_floor);
    }
    return total;
  }

  Candidate locate(const Odds& odds, std::uint64_t offset) const {
    const auto spans_offset = [&](const Candidate& next) {
      const std::uint32_t weight = next.reaches(odds.floor) ? odds.weight(next) : 0;
      return std::exchange(offset, offset - weight) < weight;
    };
    if (is_listed(odds)) return *std::ranges::find_if(scratch_.shortlist, spans_offset);
    int tile = 0;
    while (offset >= scratch_.tile_weight[tile]) offset -= scratch_.tile_weight[tile++];
    for (int part = 0;; ++part) {
      for (Word word = word_of(tile, part); word.bits != 0;) {
        if (const Candidate next = word.pop(); spans_offset(next)) return next;
      }
    }
  }

 private:
  using Floats = Vector<float, Bytes>;
  using Bits = Vector<std::uint32_t, Bytes>;
  using Ints = Vector<std::int32_t, Bytes>;
  using Pairs = Vector<std::uint64_t, Bytes>;
  static constexpr int kLanes = Bytes / sizeof(float);

  /// If `value` is a NaN, this gives `best`.
  template <class Float>
  [[gnu::always_inline]] static Float larger(Float value, Float best) {
    return value > best ? value : best;
  }

  [[gnu::always_inline]] static float largest_lane(Floats lanes) {
    Vector<float, kBaselineBytes> four = __builtin_shufflevector(lanes, lanes, 0, 1, 2, 3);
    if constexpr (kLanes == 8)
      four = larger(__builtin_shufflevector(lanes, lanes, 4, 5, 6, 7), four);
    four = larger(__builtin_shufflevector(four, four, 2, 3, 0, 1), four);
    return larger(four[0], four[1]);
  }

  [[gnu::always_inline]] Word word_of(int tile, int part) const {
    const int index = tile * kTileWords + part;
    const int first = index * kWordBits;
    return {logits_ + std::min(first, width_), first, mask_.allowed(index)};
  }

  /// Whether the word allows something, and the row holds all its logits.
  [[gnu::always_inline]] bool is_whole(const Word& word) const {
    return word.bits != 0 && word.first + kWordBits <= width_;
  }

  /// Whether the shortlist has every candidate with any weight.
  bool is_listed(const Odds& odds) const { return odds.floor.logit >= listed_from_; }

  /// A bit for each of the word's logits.
  [[gnu::always_inline]] static std::uint32_t at_least(const Word& word, float least) {
    Bits by_lane{};
#pragma GCC unroll 8
    for (int at = 0; at < kWordBits; at += kLanes) {
      by_lane |= same_bits<Bits>(load<Floats>(word.logits + at) >= least) &
                 (lane_bits<std::uint32_t, Bytes>() << at);
    }
    std::uint64_t pair = 0;
    for (int index = 0; index < kLanes / 2; ++index) pair |= same_bits<Pairs>(by_lane)[index];
    return static_cast<std::uint32_t>(pair | pair >> 32U);
  }

  [[gnu::always_inline]] static Floats best_by_lane(const Word& word) {
    Floats best = Floats{} - kInfinity;
    if (word.bits == ~0U) {
#pragma GCC unroll 8
      for (int at = 0; at < kWordBits; at += kLanes) {
        best = larger(load<Floats>(word.logits + at), best);
      }
    } else {
#pragma GCC unroll 8
      for (int at = 0; at < kWordBits; at += kLanes) best = larger(allowed_at(word, at), best);
    }
    return best;
  }

  /// Masked lanes get all their bits set, which is a NaN.
  [[gnu::always_inline]] static Floats allowed_at(const Word& word, int at) {
    return same_bits<Floats>(load<Ints>(word.logits + at) |
                             are_clear<std::uint32_t, Bytes>(word.bits >> at));
  }

  [[gnu::always_inline]] float best_in(int tile) const {
    Floats by_lane = Floats{} - kInfinity;
    float best = -kInfinity;
#pragma GCC unroll 4
    for (int part = 0; part < kTileWords; ++part) {
      Word word = word_of(tile, part);
      if (is_whole(word)) {
        by_lane = larger(best_by_lane(word), by_lane);
      } else {
        while (word.bits != 0) best = larger(word.pop().logit, best);
      }
    }
    return larger(largest_lane(by_lane), best);
  }

  /// A quick lower bound on the k-th best logit. The tiles are dealt into groups, and each group's
  /// best logit is a candidate's. So the k-th best of those is reached by k candidates.
  [[gnu::always_inline]] float bound_on_floor(int k) const {
    if (k > tiles_) return -FLT_MAX;
    const int groups = 3 * k;  // More would tighten the bound little, and slow the selection.
    std::vector<float>& best = scratch_.group_best;
    best.assign(groups, -kInfinity);
    for (int first = 0; first < tiles_; first += groups) {
      const int count = std::min(groups, tiles_ - first);
      for (int at = 0; at < count; ++at)
        best[at] = larger(scratch_.tile_best[first + at], best[at]);
    }
    std::ranges::nth_element(best, best.begin() + (k - 1), std::greater());
    return larger(best[k - 1], -FLT_MAX);
  }

  [[gnu::always_inline]] std::uint64_t weight_of(int tile, const Odds& odds,
                                                 float above_floor) const {
    std::uint64_t total = 0;
    Pairs sums{};
    for (int part = 0; part < kTileWords; ++part) {
      Word word = word_of(tile, part);
      // A tie with the floor counts up to the floor's token, which can be inside this word.
      const bool keeps_ties = word.first + (kWordBits - 1) <= odds.floor.token;
      if (is_whole(word) && (keeps_ties || word.first > odds.floor.token)) {
        sums += weights_by_lane(word, odds, keeps_ties ? odds.floor.logit : above_floor);
      } else {
        while (word.bits != 0) total += odds.weight(word.pop());
      }
    }
    for (int pair = 0; pair < kLanes / 2; ++pair) total += sums[pair];
    return total;
  }

  [[gnu::always_inline]] static Pairs weights_by_lane(const Word& word, const Odds& odds,
                                                      float least) {
    Pairs sums{};
#pragma GCC unroll 4
    for (int at = 0; at < kWordBits; at += 2 * kLanes) {
      // The sum of two weights still fits in a lane's 32 bits.
      const auto two = same_bits<Pairs>(weights(allowed_at(word, at), odds, least) +
                                        weights(allowed_at(word, at + kLanes), odds, least));
      sums += (two & UINT32_MAX) + (two >> 32U);
    }
    return sums;
  }

  [[gnu::always_inline]] static Bits weights(Floats logits, const Odds& odds, float least) {
    const Floats values = weight_of_exponent<Bits>(below_best(logits, odds.best) * odds.scale);
    return same_bits<Bits>(__builtin_convertvector(values, Ints) & (logits >= least));
  }

  float* logits_;
  float* adjusted_ = nullptr;  // The logits that adjust() changed, which level() may replace.
  int width_;
  int tiles_;
  RowMask mask_;
  Adjustments adjustments_;
  TopLogprobs* top_;
  LogSoftmax log_softmax_{};
  SampleScratch& scratch_;
  float listed_from_ = kNan;  // The shortlist has every candidate from this logit up, if any.
};

/// Exact, for subnormal numbers too.
[[gnu::always_inline]] inline float from_float16(std::uint32_t bits) {
  constexpr std::uint32_t kExponent = 0x7C00;
  const std::uint32_t magnitude = bits & 0x7FFFU;
  const std::uint32_t rebias = magnitude >= kExponent ? 255 - 31 : 127 - 15;
  const auto subnormal = same_bits<std::uint32_t>(static_cast<float>(magnitude) * 0x1p-24F);
  const std::uint32_t normal = (magnitude << 13U) + (rebias << 23U);
  return same_bits<float>(((bits & kExponent) == 0 ? subnormal : normal) | (bits & 0x8000U) << 16U);
}

/// Widens the allowed words of a 16-bit row, since it is read several times.
[[gnu::always_inline]] inline float* as_floats(const Logits& logits, int row, const RowMask& mask,
                                               std::vector<float>& wide) {
  if (logits.type == LogitType::kFloat32) return logits.row<float>(row);
  const std::uint16_t* narrow = logits.row<std::uint16_t>(row);
  wide.resize(logits.width);
  for (int first = 0; first < logits.width; first += kWordBits) {
    if (mask.allowed(first / kWordBits) == 0) continue;
    const int end = std::min(first + kWordBits, logits.width);
    if (logits.type == LogitType::kFloat16) {
      for (int at = first; at < end; ++at) wide[at] = from_float16(narrow[at]);
    } else {
      for (int at = first; at < end; ++at)
        wide[at] = same_bits<float>(std::uint32_t{narrow[at]} << 16U);
    }
  }
  return wide.data();
}

template <std::size_t Bytes>
[[gnu::always_inline]] inline Choice sample_with(const SampleJob& job, int row,
                                                 SampleScratch& scratch) {
  const Draw& draw = job.draws[row];
  const RowMask mask(job.masks, row, job.logits.width);
  VectorRow<Bytes> passes(as_floats(job.logits, row, mask, scratch.logits), job, row, scratch);
  return choose(passes, draw);
}

MASKWRIGHT_AVX2 Choice sample_avx2(const SampleJob& job, int row, SampleScratch& scratch) {
  return sample_with<kAvx2Bytes>(job, row, scratch);
}

}  // namespace

Choice sample_row(InstructionSet set, const SampleJob& job, int row, SampleScratch& scratch) {
  return set == InstructionSet::kAvx2 ? sample_avx2(job, row, scratch)
                                      : sample_with<kBaselineBytes>(job, row, scratch);
}

}  // namespace maskwright::kernels
