// The kernels for ctypes, so that benchmark.py needs no extension module. Logits are contiguous
// float32, and a negative device stands for the CPU. A call that fails prints its error, and
// returns false or null.
#include <exception>
#include <iostream>
#include <vector>

#include "kernels/batch_sampler.h"
#include "kernels/kernels.h"

namespace maskwright::kernels {
namespace {

/// benchmark.py has the same fields.
struct Batch {
  int device;
  void* stream;
  float* logits;
  const std::uint32_t* masks;
  int rows;
  int width;

  ApplyJob job() const {
    const auto words = static_cast<int>(words_for(width));
    return {{logits, LogitType::kFloat32, rows, width, width}, {masks, words, words}, {rows}};
  }

  std::unique_ptr<Kernels> kernels() const {
    return device < 0 ? cpu_kernels() : cuda_kernels(device, stream);
  }
};

/// What the server does in a step, from the recipes to the tokens on the host. Each row's recipe
/// names one set, its whole mask, which is resident from the second step on.
class Step {
 public:
  /// The batch's masks are on the host.
  Step(const Batch& batch, float top_p, Launch launch)
      : logits_(batch.job().logits), sets_(batch.rows), recipes_(batch.rows), choices_(batch.rows) {
    const std::size_t words = words_for(batch.width);
    for (int row = 0; row < batch.rows; ++row) {
      sets_[row].assign(batch.masks + row * words, batch.masks + (row + 1) * words);
      recipes_[row].add({&sets_[row]});
      plans_.push_back({&recipes_[row], make_draw({.top_p = top_p}, row, 0)});
    }
    sampler_ = batch.device < 0
                   ? BatchSampler::on_cpu(batch.rows, words)
                   : BatchSampler::on_cuda(batch.device, batch.rows, words, {.launch = launch});
  }

  void run(std::int32_t* tokens) {
    sampler_->prepare(plans_);
    sampler_->run(logits_, 0, choices_);
    std::ranges::transform(choices_, tokens, &Choice::token);
  }

 private:
  Logits logits_;
  std::vector<TokenSet> sets_;
  std::vector<Recipe> recipes_;
  std::vector<RowPlan> plans_;
  std::vector<Choice> choices_;
  std::unique_ptr<BatchSampler> sampler_;
};

template <class Action>
bool succeeds(Action action) {
  try {
    action();
    return true;
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return false;
  }
}

}  // namespace

extern "C" {

int draw_bytes() { return sizeof(Draw); }
int survey_bytes() { return sizeof(Survey); }

/// Into host memory. Each row has its own seed.
void write_draws(Draw* draws, int rows, float temperature, int top_k, float top_p) {
  for (int row = 0; row < rows; ++row) {
    draws[row] = make_draw({temperature, static_cast<std::size_t>(top_k), top_p}, row, 0);
  }
}

bool apply_masks(const void* batch) {
  const Batch& given = *static_cast<const Batch*>(batch);
  return succeeds([&] { given.kernels()->apply(given.job()); });
}

/// With `surveys`, the rows of a small batch are split.
bool sample_rows(const void* batch, const Draw* draws, Choice* choices, Survey* surveys) {
  const Batch& given = *static_cast<const Batch*>(batch);
  const ApplyJob job = given.job();
  return succeeds([&] {
    given.kernels()->sample(
        {job.logits, job.masks, job.rows, draws, choices, nullptr, nullptr, surveys});
  });
}

void* make_step(const void* batch, float top_p, bool splits_rows) {
  Step* step = nullptr;
  succeeds([&] {
    step = new Step(*static_cast<const Batch*>(batch), top_p,
                    splits_rows ? Launch::kSplitRows : Launch::kBlockPerRow);
  });
  return step;
}

bool run_step(void* step, std::int32_t* tokens) {
  return succeeds([&] { static_cast<Step*>(step)->run(tokens); });
}

void free_step(void* step) { delete static_cast<Step*>(step); }

}  // extern "C"
}  // namespace maskwright::kernels
