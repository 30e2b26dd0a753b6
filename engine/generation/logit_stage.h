// Takes a pass's masks and draws to its logits, wherever the model leaves them.
#pragma once

#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernels/batch_sampler.h"
#include "maskwright/model.h"

namespace maskwright::generation {

/// For the start-up log: where this model's tokens will be masked and sampled.
std::string describe_sampling(const Model& model);

/// Use it on one thread at a time. Throws Error (kIo) if a device fails.
class LogitStage {
 public:
  explicit LogitStage(const Model& model);

  std::size_t most_rows() const { return most_rows_; }

  /// Begins a pass, before its logits exist. The plans' masks must outlast it.
  void prepare(std::span<const kernels::RowPlan> plans);

  /// The model's LogitEditor.
  void run(const LogitRows& rows);

  /// Whether run() has seen as many rows as there are plans.
  bool is_complete() const { return rows_done_ == plans_.size(); }

  /// For a row whose plan has a draw.
  const kernels::Choice& choice(std::size_t row) const { return choices_[row]; }
  const kernels::TopLogprobs& top_logprobs(std::size_t row) const { return top_logprobs_[row]; }

 private:
  kernels::BatchSampler& sampler();

  std::size_t most_rows_;
  std::size_t width_;
  std::optional<int> cuda_device_;  // Where the logits were last.
  std::map<std::optional<int>, std::unique_ptr<kernels::BatchSampler>> samplers_;
  std::vector<kernels::RowPlan> plans_;
  std::vector<kernels::Choice> choices_;
  std::vector<kernels::TopLogprobs> top_logprobs_;
  std::size_t rows_done_ = 0;
};

}  // namespace maskwright::generation
