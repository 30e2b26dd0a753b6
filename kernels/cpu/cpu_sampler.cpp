#include <cassert>
#include <vector>

#include "kernels/batch_sampler.h"
#include "kernels/kernels.h"

namespace maskwright::kernels {
namespace {

class CpuSampler final : public BatchSampler {
 public:
  CpuSampler(std::size_t rows, std::size_t mask_words)
      : words_(mask_words), masks_(rows * mask_words) {}

  void prepare(std::span<const RowPlan> rows) override {
    assert(rows.size() * words_ <= masks_.size());
    rows_.resize(rows.size());
    for (std::size_t index = 0; const RowPlan& plan : rows) {
      plan.mask->expand(std::span(masks_).subspan(index * words_, words_));
      Row& row = rows_[index++];
      row.draw = plan.draw;
      row.adjustments.assign(plan.adjustments.begin(), plan.adjustments.end());
      row.penalties = plan.penalties;
    }
  }

  void run(const Logits& logits, std::size_t first_row, std::span<Choice> choices,
           std::span<TopLogprobs> top) override {
    const auto step = static_cast<std::ptrdiff_t>(size_of(logits.type)) * logits.stride;
    for (int index = 0; index < logits.rows; ++index) {
      const Logits one{static_cast<std::byte*>(logits.data) + index * step, logits.type, 1,
                       logits.width};
      const Masks mask{&masks_[(first_row + index) * words_], static_cast<int>(words_)};
      Row& row = rows_[first_row + index];
      if (!row.draw) {
        kernels_->apply({one, mask, {1}});
        continue;
      }
      const Adjustments adjustments{row.adjustments.data(),
                                    static_cast<int>(row.adjustments.size()), row.penalties};
      kernels_->sample({one,
                        mask,
                        {1},
                        &*row.draw,
                        &choices[index],
                        &adjustments,
                        top.empty() ? nullptr : &top[index]});
    }
  }

  void queue_masking(const Logits& logits, std::span<const std::int32_t> rows,
                     void* /*stream*/) override {
    const auto words = static_cast<int>(words_);
    kernels_->apply(
        {logits, {masks_.data(), words, words}, {static_cast<int>(rows.size()), rows.data()}});
  }

 private:
  struct Row {
    std::optional<Draw> draw;
    std::vector<Adjustment> adjustments;
    Penalties penalties;
  };

  std::size_t words_;
  std::unique_ptr<Kernels> kernels_ = cpu_kernels();
  std::vector<std::uint32_t> masks_;
  std::vector<Row> rows_;
};

}  // namespace

std::unique_ptr<BatchSampler> BatchSampler::on_cpu(std::size_t rows, std::size_t mask_words) {
  return std::make_unique<CpuSampler>(rows, mask_words);
}

}  // namespace maskwright::kernels
