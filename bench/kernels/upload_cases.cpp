// What a step sends to a GPU. The pool makes no CUDA call, so any machine can count that.
#include "bench/engine/cases.h"
#include "bench/engine/timings.h"
#include "engine/matcher_access.h"
#include "kernels/batch_sampler.h"
#include "kernels/mask_pool.h"

namespace maskwright::bench {
namespace {

constexpr std::size_t kWordBytes = sizeof(MaskWord);

/// Replays every document through one pool that starts empty, so all its misses count. With
/// `spare`, a document has that many more tokens than it needs, as its budget.
void replay(benchmark::State& state, Workload& workload, std::optional<std::size_t> spare) {
  const std::size_t words = workload.vocabulary().mask_words();
  std::vector<MaskWord> storage(kernels::DeviceOptions().pool_bytes / kWordBytes);
  kernels::MaskPool pool(storage, words);
  const Compiler compiler = workload.cold_compiler();
  std::vector<double> bytes;
  double missed_bytes = 0;
  Timings encoding;
  const auto step = [&](Matcher& matcher) {
    const kernels::Recipe& recipe = engine::MatcherAccess::recipe(matcher);
    encoding.time([&] {
      pool.begin_step(1);
      pool.add_row(recipe);
    });
    const std::size_t sent = (pool.program().size() + pool.unsent_words()) * kWordBytes;
    bytes.push_back(static_cast<double>(sent + sizeof(kernels::Draw)));
    missed_bytes += static_cast<double>(pool.unsent_words() * kWordBytes);
    pool.mark_sent();
  };
  while (state.KeepRunning()) {
    for (const Sample& sample : workload.samples()) {
      const Constraint constraint = sample.compile(compiler);
      for (const Tokens& document : sample.documents) {
        Matcher matcher =
            spare ? constraint.matcher(std::max(constraint.min_tokens(), document.size()) + *spare)
                  : constraint.matcher();
        step(matcher);
        // A budget can turn a document away.
        for (std::size_t i = 0; i < document.size() && matcher.accept(document[i]); ++i)
          step(matcher);
      }
    }
  }
  state.counters["steps"] = static_cast<double>(bytes.size());
  state.counters["mean_bytes"] = mean(bytes);
  state.counters["p50_bytes"] = percentile(bytes, 50);
  state.counters["p99_bytes"] = percentile(bytes, 99);
  state.counters["missed_bytes"] = missed_bytes / static_cast<double>(bytes.size());
  state.counters["encode_us"] = encoding.mean_us();
  state.counters["share"] = mean(bytes) / static_cast<double>(words * kWordBytes);
}

Case upload(const std::string& name, std::optional<std::size_t> spare) {
  return {"upload/" + name,
          1,
          [=](benchmark::State& state, Workload& workload) { replay(state, workload, spare); },
          {{"share", Target::kAtMost, 0.1, "bytes sent for a step / bytes of its bitmask"}}};
}

}  // namespace

std::vector<Case> upload_cases() {
  return {upload("no_budget", std::nullopt), upload("tight_budget", 8)};
}

}  // namespace maskwright::bench
