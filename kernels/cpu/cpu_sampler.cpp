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
    draws_.clear();
    for (const RowPlan& row : rows) {
      row.mask->expand(std::span(masks_).subspan(draws_.size() * words_, words_));
      draws_.push_back(row.draw);
    }
  }

  void run(const Logits& logits, std::size_t first_row, std::span<Choice> choices) override {
    const auto step = static_cast<std::ptrdiff_t>(size_of(logits.type)) * logits.stride;
    for (int row = 0; row < logits.rows; ++row) {
      const Logits one{static_cast<std::byte*>(logits.data) + row * step, logits.type, 1,
                       logits.width};
      const Masks mask{&masks_[(first_row + row) * words_], static_cast<int>(words_)};
      if (const std::optional<Draw>& draw = draws_[first_row + row]) {
        kernels_->sample({one, mask, {1}, &*draw, &choices[row]});
      } else {
        kernels_->apply({one, mask, {1}});
      }
    }
  }

 private:
  std::size_t words_;
  std::unique_ptr<Kernels> kernels_ = cpu_kernels();
  std::vector<std::uint32_t> masks_;
  std::vector<std::optional<Draw>> draws_;
};

}  // namespace

std::unique_ptr<BatchSampler> BatchSampler::on_cpu(std::size_t rows, std::size_t mask_words) {
  return std::make_unique<CpuSampler>(rows, mask_words);
}

}  // namespace maskwright::kernels
