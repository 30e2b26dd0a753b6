#include "python/resident_masks.h"

#include <algorithm>
#include <bit>
#include <string>
#include <vector>

#include "engine/matcher_access.h"
#include "maskwright/error.h"
#include "python/guarded_matcher.h"
#include "python/rows.h"

namespace maskwright::python {
namespace {

/// A pool is made again, empty, when a batch outgrows it.
constexpr std::size_t kLeastRows = 16;

/// Zero if there are only null matchers.
std::size_t common_mask_words(std::span<Matcher* const> matchers, const Rows& logits) {
  if (matchers.size() != logits.count()) {
    throw Error(ErrorCode::kInvalid, "there are " + std::to_string(matchers.size()) +
                                         " matchers for " + std::to_string(logits.count()) +
                                         " rows of logits");
  }
  std::size_t words = 0;
  for (Matcher* matcher : matchers) {
    if (matcher == nullptr) continue;
    const std::size_t own = engine::MatcherAccess::sequence(*matcher).token_texts().mask_words();
    if (words != 0 && own != words) {
      throw Error(ErrorCode::kInvalid, "the matchers have vocabularies of different sizes");
    }
    words = own;
  }
  if (words > kernels::words_for(logits.width())) {
    throw Error(ErrorCode::kInvalid, "the matchers' vocabulary is too large for " +
                                         std::to_string(logits.width()) + " logits");
  }
  return words;
}

}  // namespace

void ResidentMasks::apply(nb::handle logits, const nb::iterable& matchers) {
  const Rows values(logits, "the logits", Access::kWrite);
  const std::optional<kernels::LogitType> type = logit_type(values);
  if (!type) throw nb::type_error("the logits' dtype must be float32, float16 or bfloat16");
  void* stream = nullptr;
  if (values.cuda_device()) {
    stream = stream_of(logits);
    cuda_helper("refuse_capture")("a matcher's mask");
  }
  const nb::tuple objects(matchers);  // Another thread may change a list meanwhile.
  const MatcherLoan loan(objects);
  const std::size_t words = common_mask_words(loan.matchers(), values);
  if (words == 0) return;

  const nb::gil_scoped_release released;
  const kernels::Recipe unused;
  std::vector<kernels::RowPlan> plans;
  std::vector<std::int32_t> constrained;
  for (Matcher* matcher : loan.matchers()) {
    if (matcher != nullptr) constrained.push_back(static_cast<std::int32_t>(plans.size()));
    plans.push_back({matcher == nullptr ? &unused : &engine::MatcherAccess::recipe(*matcher)});
  }
  const std::lock_guard lock(mutex_);
  kernels::BatchSampler& sampler = sampler_for(values.cuda_device(), plans.size(), words);
  sampler.prepare(plans);
  sampler.queue_masking(view_of(values, *type), constrained, stream);
}

kernels::BatchSampler& ResidentMasks::sampler_for(std::optional<int> device, std::size_t rows,
                                                  std::size_t words) {
  Pool& pool = pools_[{device, words}];
  if (pool.rows < rows) {
    const std::size_t room = std::bit_ceil(std::max(rows, kLeastRows));
    pool = {};
    pool.sampler =
        device ? kernels::BatchSampler::on_cuda(*device, room, words, {.takes_adjustments = false})
               : kernels::BatchSampler::on_cpu(room, words);
    pool.rows = room;
  }
  return *pool.sampler;
}

}  // namespace maskwright::python
