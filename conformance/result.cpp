#include "conformance/result.h"

#include <algorithm>
#include <utility>

namespace maskwright::conformance {

void Timings::add(double microseconds) {
  ++buckets[std::ranges::lower_bound(kBucketEnds, microseconds) - kBucketEnds.begin()];
  ++count;
  total_us += microseconds;
  max_us = std::max(max_us, microseconds);
}

void Timings::add(const Timings& other) {
  for (std::size_t i = 0; i < buckets.size(); ++i) buckets[i] += other.buckets[i];
  count += other.count;
  total_us += other.total_us;
  max_us = std::max(max_us, other.max_us);
}

void Result::worsen(Outcome found, std::string why, std::optional<std::string> text) {
  if (found <= outcome) return;
  outcome = found;
  reason = std::move(why);
  document = std::move(text);
}

}  // namespace maskwright::conformance
