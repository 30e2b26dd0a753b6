// prepare() uploads the step's recipes and expands them on the device, all while the model is still
// computing. When the logits arrive, what is left is one kernel and eight bytes back for each row.
//
// Invariant: a step starts on an idle stream, writes each piece of host memory once, and changes
// device memory only in the stream's order. So nothing is reused while a kernel or a copy reads it.
#include <algorithm>
#include <cassert>
#include <utility>
#include <vector>

#include "kernels/batch_sampler.h"
#include "kernels/cuda/launch.h"
#include "kernels/cuda/runtime.h"
#include "kernels/kernels.h"
#include "kernels/mask_pool.h"

namespace maskwright::kernels {
namespace {

class CudaSampler final : public BatchSampler {
 public:
  /// `device` is the current one.
  CudaSampler(int device, std::size_t rows, std::size_t mask_words, std::size_t pool_bytes)
      : device_(device),
        words_(mask_words),
        resident_(pool_bytes / sizeof(std::uint32_t)),
        pool_(resident_.host(), mask_words),
        kernels_(cuda_kernels(device, stream_.get())),
        program_(rows * MaskPool::most_program_words(mask_words)),
        masks_(rows * mask_words),
        scratch_(rows * mask_words),
        draws_(rows),
        choices_(rows),
        order_(rows) {}
  CudaSampler(const CudaSampler&) = delete;
  CudaSampler& operator=(const CudaSampler&) = delete;
  ~CudaSampler() override { drain(); }

  void prepare(std::span<const RowPlan> rows) override {
    assert(rows.size() <= draws_.host().size());
    const DeviceScope scope(device_);
    stream_.wait();
    has_draw_.clear();
    if (rows.empty()) return;

    pool_.begin_step(rows.size());
    for (const RowPlan& row : rows) {
      pool_.add_row(*row.mask);
      draws_.host()[has_draw_.size()] = row.draw.value_or(Draw{});
      has_draw_.push_back(row.draw.has_value());
    }
    std::ranges::copy(pool_.program(), program_.host().begin());

    resident_.upload(pool_.sent_words(), pool_.unsent_words(), stream_);
    pool_.mark_sent();
    program_.upload(0, pool_.program().size(), stream_);
    draws_.upload(0, rows.size(), stream_);
    check(launch(ExpandJob{resident_.device(), program_.device(), masks_.get(), scratch_.get(),
                           static_cast<int>(rows.size()), static_cast<int>(words_)},
                 stream_.get()),
          "start the recipe kernel");
  }

  void run(const Logits& logits, std::size_t first_row, std::span<Choice> choices) override {
    const DeviceScope scope(device_);
    const auto [sampled, masked] = split_rows(first_row, logits.rows);
    const Masks masks{masks_.get() + first_row * words_, static_cast<int>(words_),
                      static_cast<std::ptrdiff_t>(words_)};
    try {
      kernels_->apply({logits, masks, masked});
      kernels_->sample({logits, masks, sampled, draws_.device() + first_row, choices_.device()});
      if (sampled.count > 0) choices_.download(0, logits.rows, stream_);
      stream_.wait();
    } catch (const DeviceError&) {
      drain();  // The logits are the caller's again, so no kernel may be left to touch them.
      throw;
    }
    for (int row = 0; row < logits.rows; ++row) {
      if (has_draw_[first_row + row]) choices[row] = choices_.host()[row];
    }
  }

 private:
  void drain() const noexcept { check_cleanup(cudaStreamSynchronize(stream_.get())); }

  /// The rows that have a draw, and the others. Only a mixed batch needs them listed.
  std::pair<RowList, RowList> split_rows(std::size_t first_row, int rows) {
    const auto first = has_draw_.begin() + static_cast<std::ptrdiff_t>(first_row);
    const auto sampled = static_cast<int>(std::count(first, first + rows, true));
    if (sampled == 0 || sampled == rows) return {{sampled}, {rows - sampled}};
    int next_sampled = 0;
    int next_masked = sampled;
    for (int row = 0; row < rows; ++row) {
      order_.host()[first_row + (first[row] ? next_sampled++ : next_masked++)] = row;
    }
    order_.upload(first_row, rows, stream_);
    const std::int32_t* order = order_.device() + first_row;
    return {{sampled, order}, {rows - sampled, order + sampled}};
  }

  int device_;
  std::size_t words_;
  Stream stream_;
  Mirrored<std::uint32_t> resident_;
  MaskPool pool_;
  std::unique_ptr<Kernels> kernels_;

  // The step.
  std::vector<bool> has_draw_;
  Mirrored<std::uint32_t> program_;
  Buffer<std::uint32_t, Memory::kDevice> masks_;
  Buffer<std::uint32_t, Memory::kDevice> scratch_;
  Mirrored<Draw> draws_;
  Mirrored<Choice> choices_;
  Mirrored<std::int32_t> order_;
};

}  // namespace

std::unique_ptr<BatchSampler> BatchSampler::on_cuda(int device, std::size_t rows,
                                                    std::size_t mask_words,
                                                    std::size_t pool_bytes) {
  const DeviceScope scope(device);
  return std::make_unique<CudaSampler>(device, rows, mask_words, pool_bytes);
}

}  // namespace maskwright::kernels
