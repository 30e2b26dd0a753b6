// Times a fixed series of events over several passes, and keeps each event's fastest time. That
// drops the machine's interruptions, and keeps what is slow in every pass.
#pragma once

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include "maskwright/error.h"
#include "maskwright/matcher.h"

namespace maskwright::bench {

inline double mean(std::span<const double> values) {
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

/// `values` is not empty.
inline double percentile(std::vector<double> values, double percent) {
  const auto rank =
      static_cast<std::ptrdiff_t>(percent / 100 * static_cast<double>(values.size() - 1));
  std::ranges::nth_element(values, values.begin() + rank);
  return values[rank];
}

inline void must_accept(Matcher& matcher, TokenId token) {
  if (!matcher.accept(token)) throw Error(ErrorCode::kInvalid, "a valid token was refused");
}

class Timings {
 public:
  void begin_pass() { next_ = 0; }

  /// Times the next event of the pass.
  template <class Event>
  void time(const Event& event) {
    const auto start = std::chrono::steady_clock::now();
    event();
    const std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
    if (next_ == microseconds_.size()) microseconds_.push_back(took.count());
    microseconds_[next_] = std::min(microseconds_[next_], took.count());
    ++next_;
  }

  /// A step is one mask and one accepted token.
  void time_steps(Matcher& matcher, std::span<const TokenId> tokens, std::span<MaskWord> mask) {
    for (const TokenId token : tokens) {
      time([&] {
        matcher.fill_mask(mask);
        must_accept(matcher, token);
      });
    }
  }

  const std::vector<double>& microseconds() const {
    if (microseconds_.empty()) throw Error(ErrorCode::kInvalid, "there was nothing to time");
    return microseconds_;
  }
  double mean_us() const { return mean(microseconds()); }
  double percentile_us(double percent) const { return percentile(microseconds(), percent); }

 private:
  std::vector<double> microseconds_;
  std::size_t next_ = 0;
};

}  // namespace maskwright::bench
