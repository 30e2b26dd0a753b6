// Puts one case through the token masks.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "conformance/corpus.h"
#include "conformance/result.h"
#include "conformance/tokens.h"
#include "maskwright/compiler.h"

namespace maskwright::conformance {

struct SampleOptions {
  std::size_t count = 4;
  /// The most tokens that a sample gets beyond the fewest that it needs.
  std::size_t spare_tokens = 256;
  std::uint64_t seed = 0;
};

class Stopwatch {
 public:
  double seconds() const { return std::chrono::duration<double>(Clock::now() - start_).count(); }
  double microseconds() const { return seconds() * 1e6; }

 private:
  using Clock = std::chrono::steady_clock;

  Clock::time_point start_ = Clock::now();
};

Constraint compile(const Compiler& compiler, const Case& tested);

/// The typos, and the parts that make no sense without a model's own vocabulary.
std::vector<Warning> find_warnings(const Case& tested, const Vocabulary& vocabulary);

/// Depends on nothing else, so that a case samples alike in any run and any shard.
std::uint64_t sample_seed(const Case& tested, std::uint64_t seed, std::size_t sample);

/// What the trials of one run share.
class Bench {
 public:
  explicit Bench(const Vocabulary& vocabulary);

  /// Compiles the case, replays its instances, and judges random walks.
  Result run(const Case& tested, const SampleOptions& samples) const;

 private:
  class Trial;

  Vocabulary vocabulary_;
  Compiler compiler_;
  GreedyTokenizer tokenizer_;
  std::vector<MaskWord> punctuation_;
};

}  // namespace maskwright::conformance
