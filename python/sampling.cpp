#include "python/sampling.h"

#include <memory>
#include <vector>

#include "kernels/kernels.h"
#include "maskwright/error.h"
#include "python/rows.h"

namespace maskwright::python {
namespace {

/// Arrays with an item for each row of the logits. They stay exported for as long as this lasts.
class RowArrays {
 public:
  explicit RowArrays(const Rows& logits) : logits_(&logits) {}

  template <class Value>
  kernels::PerRow<Value> setting(nb::handle object) {
    if (PyFloat_Check(object.ptr()) || PyLong_Check(object.ptr())) return {nb::cast<Value>(object)};
    return {.each = items<Value, Value>(object, Access::kRead)};
  }

  /// From a vector of `Element`.
  template <class Item, class Element>
  Item* items(nb::handle object, Access access) {
    const Rows& array = arrays_.emplace_back(object, "an array of settings or results", access);
    if (!array.is_vector() || array.dtype() != nb::dtype<Element>() ||
        array.width() * sizeof(Element) != logits_->count() * sizeof(Item) ||
        array.cuda_device() != logits_->cuda_device()) {
      throw Error(ErrorCode::kInvalid, "an array of settings or results does not fit the logits");
    }
    return static_cast<Item*>(array.data());
  }

 private:
  const Rows* logits_;
  std::vector<Rows> arrays_;
};

}  // namespace

void sample_rows(nb::handle logits, nb::handle masks, const nb::tuple& settings, nb::handle draws,
                 nb::handle choices) {
  const Rows values(logits, "the logits", Access::kRead);
  const std::optional<kernels::LogitType> type = logit_type(values);
  if (!type || settings.size() != 5) throw nb::type_error("expected five settings, and no float64");
  const Rows words = mask_rows(masks, Access::kRead, values.cuda_device());
  check_fit(words, values);
  const kernels::ApplyJob job = job_for(values, *type, words);

  RowArrays arrays(values);
  const kernels::DrawJob draw_job{arrays.setting<float>(settings[0]),
                                  arrays.setting<std::int64_t>(settings[1]),
                                  arrays.setting<float>(settings[2]),
                                  arrays.setting<float>(settings[3]),
                                  arrays.setting<std::int64_t>(settings[4]),
                                  job.rows,
                                  arrays.items<kernels::Draw, std::int64_t>(draws, Access::kWrite)};
  auto* const results = arrays.items<kernels::Choice, std::int32_t>(choices, Access::kWrite);
  const std::optional<int> device = values.cuda_device();
  const std::unique_ptr<kernels::Kernels> kernels =
      device ? kernels::cuda_kernels(*device, stream_of(logits)) : kernels::cpu_kernels();
  const nb::gil_scoped_release released;
  kernels->make_draws(draw_job);
  kernels->sample({job.logits, job.masks, job.rows, draw_job.draws, results});
}

}  // namespace maskwright::python
