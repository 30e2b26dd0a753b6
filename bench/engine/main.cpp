// Runs the cases under Google Benchmark, and then holds their counters to the targets.
#include <charconv>
#include <cstdio>
#include <exception>
#include <map>
#include <optional>

#include "bench/engine/cases.h"

namespace maskwright::bench {
namespace {

constexpr const char* kUsage =
    "Usage: engine_bench TOKENIZER CORPUS [--every=N] [--benchmark_filter=REGEX] ...\n"
    "  TOKENIZER  a tokenizer.json, perhaps gzipped, or its folder\n"
    "  CORPUS     schemas with valid instances, as `maskwright conform` reads them\n"
    "  --every=N  take one schema in N (default 16)\n"
    "The exit status is 1 if a target is missed.\n";

struct Arguments {
  std::vector<std::string> paths;
  std::size_t every = 16;
};

std::optional<Arguments> parse(std::span<char*> words) {
  constexpr std::string_view kEvery = "--every=";
  Arguments arguments;
  for (const std::string_view word : words) {
    if (word.starts_with(kEvery)) {
      const auto [end, error] =
          std::from_chars(word.begin() + kEvery.size(), word.end(), arguments.every);
      if (error != std::errc() || end != word.end()) return std::nullopt;
    } else if (word.starts_with('-')) {
      return std::nullopt;
    } else {
      arguments.paths.emplace_back(word);
    }
  }
  if (arguments.paths.size() != 2 || arguments.every == 0) return std::nullopt;
  return arguments;
}

/// The counters of each case that ran. One that failed has none.
using Results = std::map<std::string, benchmark::UserCounters>;

void register_case(const Case& benchmark_case, Workload& workload, Results& results) {
  // NOLINTNEXTLINE(readability-redundant-string-cstr): version 1.7 takes no std::string.
  benchmark::RegisterBenchmark(benchmark_case.name.c_str(),
                               [&](benchmark::State& state) {
                                 benchmark::UserCounters& counters = results[benchmark_case.name];
                                 try {
                                   benchmark_case.run(state, workload);
                                   counters = state.counters;
                                 } catch (const Error& error) {
                                   state.SkipWithError(error.what());
                                 }
                               })
      ->Iterations(benchmark_case.passes)
      ->Unit(benchmark::kMillisecond);
}

/// Returns whether all are met. It writes to stderr, which leaves stdout to --benchmark_format.
bool report_targets(const std::vector<Case>& cases, const Results& results) {
  bool all_met = true;
  std::fprintf(stderr, "\n%-30s %9s %9s\n", "Case", "Measured", "Target");
  for (const Case& benchmark_case : cases) {
    const auto result = results.find(benchmark_case.name);
    if (result == results.end()) continue;
    if (result->second.empty()) {
      std::fprintf(stderr, "%-50s  FAILED\n", benchmark_case.name.c_str());
      all_met = false;
      continue;
    }
    for (const Target& target : benchmark_case.targets) {
      const double value = result->second.at(target.counter);
      const bool is_ceiling = target.kind == Target::kAtMost;
      const bool is_met = is_ceiling ? value <= target.bound : value >= target.bound;
      std::fprintf(stderr, "%-30s %9.2f %5s %3g  %-6s  %s\n", benchmark_case.name.c_str(), value,
                   is_ceiling ? "<=" : ">=", target.bound, is_met ? "met" : "MISSED",
                   target.meaning.c_str());
      all_met = all_met && is_met;
    }
  }
  return all_met;
}

int run(const Arguments& arguments) {
  Workload workload(arguments.paths[0], arguments.paths[1], arguments.every);
  std::vector<Case> cases = corpus_cases();
  for (Case& scaling : scaling_cases()) cases.push_back(std::move(scaling));
  for (Case& upload : upload_cases()) cases.push_back(std::move(upload));
#ifdef MASKWRIGHT_HAS_LLAMA
  for (Case& sampling : sampling_cases()) cases.push_back(std::move(sampling));
#endif

  Results results;
  for (const Case& benchmark_case : cases) register_case(benchmark_case, workload, results);
  if (benchmark::RunSpecifiedBenchmarks() == 0) return 2;
  return results.empty() || report_targets(cases, results) ? 0 : 1;
}

}  // namespace
}  // namespace maskwright::bench

int main(int argc, char** argv) {
  namespace bench = maskwright::bench;
  benchmark::Initialize(&argc, argv, [] {
    std::fputs(bench::kUsage, stdout);
    benchmark::PrintDefaultHelp();
  });
  const auto arguments = bench::parse(std::span(argv, argc).subspan(1));
  if (!arguments) {
    std::fputs(bench::kUsage, stderr);
    return 2;
  }
  try {
    return bench::run(*arguments);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "engine_bench: %s\n", error.what());
    return 2;
  }
}
