// The fused CPU sampler, beside masking a row and then running llama.cpp's sampler chain.
#include <llama-cpp.h>

#include <bit>
#include <map>
#include <optional>
#include <random>

#include "bench/engine/cases.h"
#include "bench/engine/timings.h"
#include "kernels/kernels.h"
#include "maskwright/apply_mask.h"

namespace maskwright::bench {
namespace {

constexpr std::size_t kRows = 128;
/// The tokens that a penalty looks back on.
constexpr std::size_t kHistory = 1024;

struct Settings {
  kernels::DrawSettings draw;
  std::optional<kernels::Penalties> penalties;
};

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

/// The corpus's first documents, one after another.
Tokens make_history(Workload& workload) {
  Tokens history;
  for (const Sample& sample : workload.samples()) {
    history.insert(history.end(), sample.documents[0].begin(), sample.documents[0].end());
    if (history.size() >= kHistory) break;
  }
  history.resize(std::min(history.size(), kHistory));
  return history;
}

std::vector<kernels::Adjustment> adjustments_for(const Tokens& history) {
  std::map<TokenId, kernels::Adjustment> by_token;
  for (const TokenId token : history) {
    ++by_token.try_emplace(token, kernels::Adjustment{token}).first->second.output_uses;
  }
  std::vector<kernels::Adjustment> items;
  items.reserve(by_token.size());
  for (const auto& [token, item] : by_token) items.push_back(item);
  return items;
}

/// Only the stages that the settings need, in llama.cpp's own order, which is its fastest.
llama_sampler_ptr make_chain(const Settings& all, const Tokens& history) {
  const kernels::DrawSettings& settings = all.draw;
  llama_sampler_ptr chain(llama_sampler_chain_init(llama_sampler_chain_default_params()));
  const auto add = [&](llama_sampler* stage) { llama_sampler_chain_add(chain.get(), stage); };
  if (all.penalties) {
    add(llama_sampler_init_penalties(kHistory, all.penalties->repetition, all.penalties->frequency,
                                     all.penalties->presence));
    for (const TokenId token : history) llama_sampler_accept(chain.get(), token);
  }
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

void compare(benchmark::State& state, Workload& workload, const Settings& settings) {
  const std::vector<Row> rows = make_rows(workload);
  const std::unique_ptr<kernels::Kernels> fused = kernels::cpu_kernels();
  const Tokens history = settings.penalties ? make_history(workload) : Tokens();
  const llama_sampler_ptr chain = make_chain(settings, history);
  std::vector<kernels::Adjustment> items = adjustments_for(history);
  const kernels::Adjustments adjustments{items.data(), static_cast<int>(items.size()),
                                         settings.penalties.value_or(kernels::Penalties{})};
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
        const kernels::Draw draw = kernels::make_draw(settings.draw, 1, step++);
        fused->sample(
            {{logits.data(), kernels::LogitType::kFloat32, 1, static_cast<int>(logits.size())},
             {row.mask.data(), static_cast<int>(row.mask.size())},
             {1},
             &draw,
             &choice,
             &adjustments});
      });
      TokenId token = 0;
      logits = row.logits;
      theirs.time([&] {
        apply_mask(logits, row.mask);
        token = run_chain(chain.get(), logits, candidates);
      });
      if (!conformance::allows(row.mask, choice.token) ||
          (settings.draw.temperature == 0 && token != choice.token)) {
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

Case sampling(const std::string& name, const kernels::DrawSettings& draw,
              std::optional<kernels::Penalties> penalties = std::nullopt) {
  const Settings settings{draw, penalties};
  return {"sample/" + name,
          5,
          [=](benchmark::State& state, Workload& workload) { compare(state, workload, settings); },
          {{"ratio", Target::kAtLeast, 5, "mask and llama.cpp's chain / fused"},
           {"wide_ratio", Target::kAtLeast, 5, "the same, where most tokens are allowed"}}};
}

}  // namespace

std::vector<Case> sampling_cases() {
  return {sampling("greedy", {.temperature = 0}),
          sampling("temperature", {}),
          sampling("top_p", {.top_p = 0.9F}),
          sampling("min_p", {.min_p = 0.05F}),
          sampling("llama_defaults",
                   {.temperature = 0.8F, .top_k = 40, .top_p = 0.95F, .min_p = 0.05F}),
          sampling("qwen_defaults", {.temperature = 0.7F, .top_k = 20, .top_p = 0.8F},
                   kernels::Penalties{1.1F}),
          sampling("greedy_penalties", {.temperature = 0}, kernels::Penalties{1.1F, 0.5F, 0.5F}),
          sampling("top_p_penalties", {.top_p = 0.9F}, kernels::Penalties{1.1F, 0.5F, 0.5F})};
}

}  // namespace maskwright::bench
