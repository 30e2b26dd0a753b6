// The benchmarks, each with the targets that its counters are held to.
#pragma once

#include <benchmark/benchmark.h>

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bench/engine/workload.h"

namespace maskwright::bench {

struct Target {
  enum Kind : std::uint8_t { kAtMost, kAtLeast };

  std::string counter;
  Kind kind;
  double bound;
  std::string meaning;
};

/// One iteration is one pass over all that the case compares, so both sides of a ratio meet the
/// same machine. The counters are the results; the time of a pass includes its setup.
struct Case {
  std::string name;
  int passes;
  std::function<void(benchmark::State&, Workload&)> run;
  std::vector<Target> targets;
};

std::vector<Case> corpus_cases();
std::vector<Case> scaling_cases();
std::vector<Case> upload_cases();
/// Only in a build with llama.cpp.
std::vector<Case> sampling_cases();

}  // namespace maskwright::bench
