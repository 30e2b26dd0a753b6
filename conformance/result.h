// What became of one case.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "conformance/typos.h"
#include "maskwright/schema_options.h"

namespace maskwright::conformance {

/// From best to worst. A case has the worst outcome of its parts.
enum class Outcome : std::uint8_t {
  kPass,
  kPassAnyOrder,
  kUnjudged,
  kUnsatisfiable,
  kUnreadable,  // The first failure.
  kRefused,
  kValidRejected,
  kTimeout,
  kCrash,
  kOverBudget,
  kDeadEnd,
  kInvalidSample,
  kInvalidAccepted,
};

struct OutcomeName {
  std::string_view name;
  std::string_view meaning;
};

/// By Outcome.
inline constexpr auto kOutcomes = std::to_array<OutcomeName>({
    {"pass", "every instance and sample is right"},
    {"pass_any_order", "passes once keys may come in any order"},
    {"unjudged", "nothing is wrong, but something could not be judged"},
    {"unsatisfiable", "nothing satisfies it, and no label says otherwise"},
    {"unreadable", "the file or line cannot be read"},
    {"refused", "it does not compile"},
    {"valid_rejected", "the masks reject a valid instance"},
    {"timeout", "it took too long"},
    {"crash", "it ended its process, or raised an unexpected error"},
    {"over_budget", "a sample did not end within its tokens"},
    {"dead_end", "a mask was empty, or disagreed with the matcher"},
    {"invalid_sample", "the masks led to an invalid document"},
    {"invalid_accepted", "the masks accept an invalid instance"},
});

inline const OutcomeName& about(Outcome outcome) { return kOutcomes[static_cast<int>(outcome)]; }
inline bool is_failure(Outcome outcome) { return outcome >= Outcome::kUnreadable; }

/// Durations, counted in buckets so that those of many cases add up.
struct Timings {
  /// Each bucket's upper end, in microseconds. One more bucket holds the rest.
  static constexpr std::array<double, 21> kBucketEnds = {0.2, 0.5, 1,   2,   5,   10,  20,
                                                         50,  100, 200, 500, 1e3, 2e3, 5e3,
                                                         1e4, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6};

  std::array<std::uint64_t, kBucketEnds.size() + 1> buckets{};
  std::uint64_t count = 0;
  double total_us = 0;
  double max_us = 0;

  void add(double microseconds);
  void add(const Timings& other);
  double mean_us() const { return count == 0 ? 0 : total_us / static_cast<double>(count); }
};

struct Result {
  Outcome outcome = Outcome::kPass;
  std::string reason;
  std::string pointer;                  ///< Of a refusal.
  std::optional<std::string> document;  ///< The one that the outcome is about, or else a sample.
  std::vector<Narrowing> narrowings;
  std::vector<Warning> warnings;
  std::size_t instances = 0;
  std::size_t samples = 0;
  std::optional<double> first_mask_us;  ///< From the schema's text to its first mask.
  Timings masks;
  double seconds = 0;

  /// Takes this outcome if it is worse than the present one.
  void worsen(Outcome found, std::string why, std::optional<std::string> text = std::nullopt);
};

}  // namespace maskwright::conformance
