// The fused CPU sampler, beside masking a row and then running llama.cpp's sampler chain.
#include <llama-cpp.h>

#include <bit>
#include <random>

#include "bench/engine/cases.h"
#include "bench/engine/timings.h"
#include "kernels/kernels.h"
#include "maskwright/apply_mask.h"

namespace maskwright::bench {
namespace {

constexpr std::size_t kRows = 128;

struct Row {
  std::vector<MaskWord> mask;
  std::vector<float> logits;

  /// As inside a string. The fused sampler gains least on these.
  bool allows_most() const {
    std::size_t allowed = 0;
    for (const MaskWord word : mask) allowed += std::popcount(word);
    return 2 * allowed > logits.size();
  }
};

/// The masks are those of random steps of the corpus. The logits are noise with a deviation of 2,
/// from which the document's next token and a few others stand out, as they do in a model's.
std::vector<Row> make_rows(Workload& workload) {
  const Compiler compiler(workload.vocabulary(), 0);
  std::mt19937 random(1);
  std::normal_distribution<float> noise(0, 2);
  std::vector<Row> rows(kRows);
  for (Row& row : rows) {
    const Sample& sample = workload.samples()[random() % workload.samples().size()];
    const Tokens& document = sample.documents[0];
    const std::size_t step = random() % document.size();
    Matcher matcher = sample.compile(compiler).matcher();
    for (std::size_t i = 0; i < step; ++i) must_accept(matcher, document[i]);
    row.mask.resize(workload.vocabulary().mask_words());
    matcher.fill_mask(row.mask);
    row.logits.resize(workload.vocabulary().size());
    std::ranges::generate(row.logits, [&] { return noise(random); });
    for (int rival = 0; rival < 20; ++rival) row.logits[random() % row.logits.size()] += 11;
    row.logits[document[step]] += 16;
  }
  return rows;
}

/// Only the stages that the settings need, in llama.cpp's own order, which is its fastest.
llama_sampler_ptr make_chain(const kernels::DrawSettings& settings) {
  llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
  const auto add = [&](llama_sampler* stage) { llama_sampler_chain_add(chain.get(), stage); };
  if (settings.temperature == 0) {
    add(llama_sampler_init_greedy());
    return chain;
  }
  if (settings.top_k > 0) add(llama_sampler_init_top_k(static_cast<int>(settings.top_k)));
  if (settings.top_p < 1) add(llama_sampler_init_top_p(settings.top_p, 0));
  if (settings.min_p > 0) add(llama_sampler_init_min_p(settings.min_p, 0));
  if (settings.temperature != 1) add(llama_sampler_init_temp(settings.temperature));
  add(llama_sampler_init_dist(1));
  return chain;
}

/// What llama_sampler_sample() does, which itself would need a model.
TokenId run_chain(llama_sampler* chain, std::span<const float> logits,
                  std::vector<llama_token_data>& candidates) {
  for (TokenId token = 0; token < std::ssize(logits); ++token) {
    candidates[token] = {token, logits[token], 0};
  }
  llama_token_data_array array{candidates.data(), candidates.size(), -1, false};
  llama_sampler_apply(chain, &array);
  return array.data[array.selected].id;
}

void compare(benchmark::State& state, Workload& workload, const kernels::DrawSettings& settings) {
  const std::vector<Row> rows = make_rows(workload);
  const std::unique_ptr<kernels::Kernels> fused = kernels::cpu_kernels();
  const llama_sampler_ptr chain = make_chain(settings);
  std::vector<float> logits(workload.vocabulary().size());
  std::vector<llama_token_data> candidates(logits.size());
  Timings ours;
  Timings theirs;
  while (state.KeepRunning()) {
    ours.begin_pass();
    theirs.begin_pass();
    for (std::size_t step = 0; const Row& row : rows) {
      kernels::Choice choice;
      logits = row.logits;  // Both sides start as the model has just written the row.
      ours.time([&] {
        const kernels::Draw draw = kernels::make_draw(settings, 1, step++);
        fused->sample(
            {{logits.data(), kernels::LogitType::kFloat32, 1, static_cast<int>(logits.size())},
             {row.mask.data(), static_cast<int>(row.mask.size())},
             {1},
             &draw,
             &choice});
      });
      TokenId token = 0;
      logits = row.logits;
      theirs.time([&] {
        apply_mask(logits, row.mask);
        token = run_chain(chain.get(), logits, candidates);
      });
      if (!conformance::allows(row.mask, choice.token) ||
          (settings.temperature == 0 && token != choice.token)) {
        throw Error(ErrorCode::kInvalid, "the fused sampler chose a wrong token");
      }
    }
  }
  const auto mean_of_wide = [&](const Timings& timings) {
    std::vector<double> wide;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (rows[i].allows_most()) wide.push_back(timings.microseconds()[i]);
    }
    return mean(wide);
  };
  state.counters["fused_us"] = ours.mean_us();
  state.counters["llama_us"] = theirs.mean_us();
  state.counters["ratio"] = theirs.mean_us() / ours.mean_us();
  state.counters["wide_fused_us"] = mean_of_wide(ours);
  state.counters["wide_llama_us"] = mean_of_wide(theirs);
  state.counters["wide_ratio"] = mean_of_wide(theirs) / mean_of_wide(ours);
}

Case sampling(const std::string& name, const kernels::DrawSettings& settings) {
  return {"sample/" + name,
          5,
          [=](benchmark::State& state, Workload& workload) { compare(state, workload, settings); },
          {{"ratio", Target::kAtLeast, 5, "mask and llama.cpp's chain / fused"},
           {"wide_ratio", Target::kAtLeast, 5, "the same, where most tokens are allowed"}}};
}

}  // namespace

std::vector<Case> sampling_cases() {
  return {sampling("greedy", {.temperature = 0}), sampling("temperature", {}),
          sampling("top_p", {.top_p = 0.9F}), sampling("min_p", {.min_p = 0.05F}),
          sampling("llama_defaults",
                   {.temperature = 0.8F, .top_k = 40, .top_p = 0.95F, .min_p = 0.05F})};
}

}  // namespace maskwright::bench
