// prepare() uploads the step's recipes and expands them on the device, all while the model is still
// computing. When the logits arrive, what is left is one kernel and eight bytes back for each row,
// or 264 in a step that has top logprobs.
//
// Invariant: a step starts on an idle stream, writes each piece of host memory once, and changes
// device memory only in the stream's order. So nothing is reused while a kernel or a copy reads it.
#include <algorithm>
#include <cassert>
#include <optional>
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
  CudaSampler(int device, std::size_t rows, std::size_t mask_words, const DeviceOptions& options)
      : device_(device),
        words_(mask_words),
        resident_(options.pool_bytes / sizeof(std::uint32_t)),
        pool_(resident_.host(), mask_words),
        kernels_(cuda_kernels(device, stream_.get())),
        program_(rows * MaskPool::most_program_words(mask_words)),
        masks_(rows * mask_words),
        scratch_(rows * mask_words),
        draws_(rows),
        adjustments_(rows),
        adjusted_tokens_(options.takes_adjustments ? rows * kMostAdjustments : 0),
        surveys_(options.launch == Launch::kSplitRows
                     ? std::min<std::size_t>(rows, kRowsThatFillADevice)
                     : 0),
        choices_(rows),
        top_(rows),
        order_(rows) {}
  CudaSampler(const CudaSampler&) = delete;
  CudaSampler& operator=(const CudaSampler&) = delete;
  ~CudaSampler() override {
    try {
      closing_.emplace(device_);
    } catch (const DeviceError&) {  // NOLINT(bugprone-empty-catch): drain() reports it.
    }
    drain();
  }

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
    if (std::ranges::count(has_draw_, true) > 0) draws_.upload(0, rows.size(), stream_);
    upload_adjustments(rows);
    check(launch(ExpandJob{resident_.device(), program_.device(), masks_.get(), scratch_.get(),
                           static_cast<int>(rows.size()), static_cast<int>(words_)},
                 stream_.get()),
          "start the recipe kernel");
  }

  void run(const Logits& logits, std::size_t first_row, std::span<Choice> choices,
           std::span<TopLogprobs> top) override {
    const DeviceScope scope(device_);
    const auto [sampled, masked] = split_rows(first_row, logits.rows);
    const Masks masks = masks_from(first_row);
    const std::span draws = draws_.host().subspan(first_row, logits.rows);
    try {
      kernels_->apply({logits, masks, masked});
      kernels_->sample({logits, masks, sampled, draws_.device() + first_row, choices_.device(),
                        has_adjustments_ ? adjustments_.device() + first_row : nullptr,
                        top_.device(), surveys_.get()});
      if (sampled.count > 0) choices_.download(0, logits.rows, stream_);
      if (std::ranges::any_of(draws, &Draw::top_logprobs)) top_.download(0, logits.rows, stream_);
      stream_.wait();
    } catch (const DeviceError&) {
      drain();  // The logits are the caller's again, so no kernel may be left to touch them.
      throw;
    }
    for (int row = 0; row < logits.rows; ++row) {
      if (has_draw_[first_row + row]) choices[row] = choices_.host()[row];
      if (draws[row].top_logprobs > 0) top[row] = top_.host()[row];
    }
  }

  void queue_masking(const Logits& logits, std::span<const std::int32_t> rows,
                     void* stream) override {
    const DeviceScope scope(device_);
    RowList listed{static_cast<int>(rows.size())};
    if (listed.count != logits.rows) {
      std::ranges::copy(rows, order_.host().begin());
      order_.upload(0, rows.size(), stream_);
      listed.indices = order_.device();
    }
    auto* const callers = static_cast<cudaStream_t>(stream);
    masks_ready_.order(stream_.get(), callers);
    cuda_kernels(device_, callers)->apply({logits, masks_from(0), listed});
    masks_read_.order(callers, stream_.get());
  }

 private:
  void drain() const noexcept { check_cleanup(cudaStreamSynchronize(stream_.get())); }

  Masks masks_from(std::size_t row) const {
    const auto words = static_cast<int>(words_);
    return {masks_.get() + row * words_, words, words};
  }

  void upload_adjustments(std::span<const RowPlan> rows) {
    std::size_t used = 0;
    for (std::size_t index = 0; const RowPlan& row : rows) {
      assert(used + row.adjustments.size() <= adjusted_tokens_.host().size());
      std::ranges::copy(row.adjustments, adjusted_tokens_.host().subspan(used).begin());
      adjustments_.host()[index++] = {adjusted_tokens_.device() + used,
                                      static_cast<int>(row.adjustments.size()), row.penalties};
      used += row.adjustments.size();
    }
    has_adjustments_ = used > 0;
    adjusted_tokens_.upload(0, used, stream_);
    if (has_adjustments_) adjustments_.upload(0, rows.size(), stream_);
  }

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

  // It goes last, so that the other members are freed on their own device.
  std::optional<DeviceScope> closing_;
  int device_;
  std::size_t words_;
  Stream stream_;
  Event masks_ready_;
  Event masks_read_;
  Mirrored<std::uint32_t> resident_;
  MaskPool pool_;
  std::unique_ptr<Kernels> kernels_;

  // The step.
  std::vector<bool> has_draw_;
  Mirrored<std::uint32_t> program_;
  Buffer<std::uint32_t, Memory::kDevice> masks_;
  Buffer<std::uint32_t, Memory::kDevice> scratch_;
  Mirrored<Draw> draws_;
  bool has_adjustments_ = false;
  Mirrored<Adjustments> adjustments_;
  Mirrored<Adjustment> adjusted_tokens_;
  Buffer<Survey, Memory::kDevice> surveys_;
  Mirrored<Choice> choices_;
  Mirrored<TopLogprobs> top_;
  Mirrored<std::int32_t> order_;
};

}  // namespace

std::unique_ptr<BatchSampler> BatchSampler::on_cuda(int device, std::size_t rows,
                                                    std::size_t mask_words,
                                                    const DeviceOptions& options) {
  const DeviceScope scope(device);
  return std::make_unique<CudaSampler>(device, rows, mask_words, options);
}

}  // namespace maskwright::kernels
