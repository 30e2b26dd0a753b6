// The cutoffs follow Aphrodite's definitions and order. Each sees the distribution that the last
// one left, renormalised and likeliest first. That takes one sort of the tokens that have any
// weight in the draw, so these settings cost milliseconds where the kernel's cost microseconds.
#include "engine/generation/shaper.h"

#include <algorithm>
#include <cmath>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include "kernels/sampling.h"

namespace maskwright::generation {
namespace {

using Chances = std::vector<Chance>;

constexpr float kLargest = std::numeric_limits<float>::max();

void check_range(float value, const std::string& name, float min, float max, const char* range) {
  if (!(value >= min && value <= max)) throw Error(ErrorCode::kInvalid, name + " must be " + range);
}

void check(const Sampling& settings) {
  const auto share = [](float value, const char* name) {
    check_range(value, name, 0, 1, "from 0 to 1");
  };
  const auto finite = [](float value, const char* name) {
    check_range(value, name, -kLargest, kLargest, "finite");
  };
  const auto not_negative = [](float value, const char* name) {
    check_range(value, name, 0, kLargest, "finite and at least 0");
  };
  not_negative(settings.temperature, "temperature");
  share(settings.top_p, "top_p");
  share(settings.min_p, "min_p");
  not_negative(settings.top_a, "top_a");
  share(settings.tfs, "tfs");
  share(settings.eta_cutoff, "eta_cutoff");
  share(settings.epsilon_cutoff, "epsilon_cutoff");
  share(settings.typical_p, "typical_p");
  finite(settings.presence_penalty, "presence_penalty");
  finite(settings.frequency_penalty, "frequency_penalty");
  check_range(settings.repetition_penalty, "repetition_penalty", std::numeric_limits<float>::min(),
              kLargest, "finite and above 0");
  for (const auto& [token, bias] : settings.logit_bias) finite(bias, "logit_bias");
  if (settings.mirostat) {
    not_negative(settings.mirostat->tau, "mirostat_tau");
    not_negative(settings.mirostat->eta, "mirostat_eta");
  }
}

/// Keeps the first `count`, but at least one.
void keep(Chances& chances, std::size_t count) {
  chances.resize(std::clamp<std::size_t>(count, 1, chances.size()));
  double total = 0;
  for (const Chance& chance : chances) total += chance.probability;
  for (Chance& chance : chances) chance.probability /= total;
}

/// Empty if no logit is usable.
Chances softmax(std::span<const float> logits, double temperature) {
  float best = -kLargest;
  for (const float logit : logits) best = logit > best ? logit : best;
  Chances chances;
  for (TokenId token = 0; token < std::ssize(logits); ++token) {
    if (!(logits[token] >= -kLargest)) continue;
    const double exponent = kernels::below_best(logits[token], best) / temperature;
    if (exponent * kernels::kLog2E > kernels::kWeightless) {
      chances.push_back({token, std::exp(exponent)});
    }
  }
  std::ranges::stable_sort(chances, std::greater(), &Chance::probability);
  if (!chances.empty()) keep(chances, chances.size());
  return chances;
}

double entropy(const Chances& chances) {
  double sum = 0;
  for (const Chance& chance : chances) sum -= chance.probability * std::log(chance.probability);
  return sum;
}

void drop_below(Chances& chances, double least) {
  keep(chances, std::ranges::count_if(chances, [&](auto c) { return c.probability >= least; }));
}

/// How many of the first ones add up to less than `mass`.
std::size_t count_within(const Chances& chances, double mass) {
  std::size_t count = 0;
  for (double sum = 0; count < chances.size(); ++count) {
    sum += chances[count].probability;
    if (sum >= mass) break;
  }
  return count;
}

void cut_tail(Chances& chances, double share) {
  if (chances.size() < 3) return;  // There is no second difference.
  std::vector<double> bends;
  double total = 0;
  for (std::size_t i = 2; i < chances.size(); ++i) {
    bends.push_back(std::abs(chances[i - 2].probability - 2 * chances[i - 1].probability +
                             chances[i].probability));
    total += bends.back();
  }
  std::size_t count = 1;
  for (double sum = 0; count <= bends.size(); ++count) {
    sum += bends[count - 1];
    if (sum > share * total) break;
  }
  keep(chances, count);
}

void keep_typical(Chances& chances, double mass) {
  std::ranges::stable_sort(chances, {}, [expected = entropy(chances)](const Chance& chance) {
    return std::abs(-std::log(chance.probability) - expected);
  });
  keep(chances, count_within(chances, mass));
}

void apply_cutoffs(const Sampling& settings, Chances& chances) {
  const auto best = [&] { return chances.front().probability; };
  if (settings.top_k > 0) keep(chances, settings.top_k);
  if (settings.top_p < 1) keep(chances, count_within(chances, settings.top_p) + 1);
  if (settings.top_a > 0) drop_below(chances, settings.top_a * best() * best());
  if (settings.min_p > 0) drop_below(chances, settings.min_p * best());
  if (settings.tfs < 1) cut_tail(chances, settings.tfs);
  if (const double eta = settings.eta_cutoff; eta > 0) {
    drop_below(chances, std::min(eta, std::sqrt(eta) * std::exp(-entropy(chances))));
  }
  if (settings.epsilon_cutoff > 0) drop_below(chances, settings.epsilon_cutoff);
  if (settings.typical_p < 1) keep_typical(chances, settings.typical_p);
}

}  // namespace

Shaper::Shaper(Sampling settings, std::span<const TokenId> prompt)
    : settings_(std::move(settings)) {
  check(settings_);
  if (settings_.mirostat) most_surprise_ = 2.0 * settings_.mirostat->tau;
  for (const auto& [token, bias] : settings_.logit_bias) adjustment_of(token).bias = bias;
  if (settings_.repetition_penalty == 1) return;
  for (const TokenId token : prompt) adjustment_of(token).is_in_prompt = 1;
}

bool Shaper::penalizes() const {
  return settings_.presence_penalty != 0 || settings_.frequency_penalty != 0 ||
         settings_.repetition_penalty != 1;
}

kernels::Penalties Shaper::penalties() const {
  return {settings_.repetition_penalty, settings_.frequency_penalty, settings_.presence_penalty};
}

kernels::Adjustment& Shaper::adjustment_of(TokenId token) {
  const auto [entry, is_new] = adjustment_index_.try_emplace(token, adjustments_.size());
  if (is_new) adjustments_.push_back({.token = token});
  return adjustments_[entry->second];
}

void Shaper::adjust(std::span<float> logits) const {
  for (const kernels::Adjustment& item : adjustments_) {
    logits[item.token] = kernels::adjusted(logits[item.token], item, penalties());
  }
}

bool Shaper::cuts() const {
  return settings_.temperature > 0 &&
         (settings_.mirostat || settings_.top_a > 0 || settings_.tfs < 1 ||
          settings_.eta_cutoff > 0 || settings_.epsilon_cutoff > 0 || settings_.typical_p < 1);
}

void Shaper::cut(std::span<float> logits) {
  kept_ = softmax(logits, settings_.temperature);
  if (kept_.empty()) return;
  if (settings_.mirostat) {
    drop_below(kept_, std::exp2(-most_surprise_));
  } else {
    apply_cutoffs(settings_, kept_);
  }
  std::vector<bool> is_kept(logits.size());
  for (const Chance& chance : kept_) is_kept[chance.token] = true;
  for (std::size_t token = 0; token < logits.size(); ++token) {
    if (!is_kept[token]) logits[token] = -std::numeric_limits<float>::infinity();
  }
}

void Shaper::note(TokenId token) {
  if (penalizes()) ++adjustment_of(token).output_uses;
  if (settings_.mirostat) earlier_surprises_.push_back(most_surprise_);
  const auto chosen = std::ranges::find(kept_, token, &Chance::token);
  if (settings_.mirostat && chosen != kept_.end()) {
    const double surprise = -std::log2(chosen->probability);
    most_surprise_ -= settings_.mirostat->eta * (surprise - settings_.mirostat->tau);
  }
  kept_.clear();
}

void Shaper::forget(std::span<const TokenId> tokens) {
  for (const TokenId token : tokens) {
    if (penalizes()) --adjustment_of(token).output_uses;
    if (!settings_.mirostat) continue;
    most_surprise_ = earlier_surprises_.back();
    earlier_surprises_.pop_back();
  }
}

}  // namespace maskwright::generation
