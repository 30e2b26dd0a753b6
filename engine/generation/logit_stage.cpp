#include "engine/generation/logit_stage.h"

#include <algorithm>

#include "kernels/kernels.h"
#include "maskwright/error.h"

namespace maskwright::generation {
namespace {

/// Rows in a pass, beyond one for each sequence, for prompts that are being scored.
constexpr std::size_t kScoringRows = 32;

template <typename Action>
auto translating_errors(const Action& action) {
  try {
    return action();
  } catch (const kernels::DeviceError& error) {
    throw Error(ErrorCode::kIo, error.what());
  }
}

}  // namespace

std::string describe_sampling(const Model& model) {
  const std::string action = "masking and sampling on ";
  if (const std::optional<int> device = model.cuda_device()) {
    const std::string name = translating_errors([&] { return kernels::cuda_device_name(*device); });
    return action + "CUDA device " + std::to_string(*device) + " (" + name + ")";
  }
  return action + "the CPU (" + std::string(to_string(kernels::widest_instruction_set())) + ")";
}

LogitStage::LogitStage(const Model& model)
    : most_rows_(
          std::min(model.capacity().sequences + kScoringRows, model.capacity().batch_tokens)),
      width_(model.vocabulary().size()),
      cuda_device_(model.cuda_device()) {
  translating_errors([&] { sampler(); });  // A device that is no use fails now, and not a request.
}

void LogitStage::prepare(std::span<const kernels::RowPlan> plans) {
  plans_.assign(plans.begin(), plans.end());
  choices_.assign(plans.size(), {});
  top_logprobs_.resize(plans.size());
  rows_done_ = 0;
  translating_errors([&] { sampler().prepare(plans_); });
}

void LogitStage::run(const LogitRows& rows) {
  if (rows.first_row + rows.rows > plans_.size() || rows.stride < width_) {
    throw Error(ErrorCode::kInternal, "the model computed other logits than those asked for");
  }
  translating_errors([&] {
    if (rows.cuda_device != cuda_device_) {
      cuda_device_ = rows.cuda_device;
      sampler().prepare(plans_);
    }
    sampler().run({rows.data, kernels::LogitType::kFloat32, static_cast<int>(rows.rows),
                   static_cast<int>(width_), static_cast<std::ptrdiff_t>(rows.stride)},
                  rows.first_row, std::span(choices_).subspan(rows.first_row, rows.rows),
                  std::span(top_logprobs_).subspan(rows.first_row, rows.rows));
  });
  rows_done_ += rows.rows;
}

kernels::BatchSampler& LogitStage::sampler() {
  std::unique_ptr<kernels::BatchSampler>& sampler = samplers_[cuda_device_];
  if (!sampler) {
    const std::size_t words = kernels::words_for(width_);
    sampler = cuda_device_ ? kernels::BatchSampler::on_cuda(*cuda_device_, most_rows_, words)
                           : kernels::BatchSampler::on_cpu(most_rows_, words);
  }
  return *sampler;
}

}  // namespace maskwright::generation
