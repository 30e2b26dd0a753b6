#include "python/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <nanobind/ndarray.h>
#include <nanobind/stl/vector.h>
#include <numpy/ndarrayobject.h>

#include <limits>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "kernels/cpu/apply.h"
#include "kernels/kernels.h"
#include "maskwright/error.h"
#include "python/rows.h"

namespace maskwright::python {
namespace {

std::vector<std::int32_t> row_indices(nb::handle rows, std::size_t count) {
  std::vector<std::int32_t> indices;
  for (const nb::handle item : nb::iter(rows)) {
    // Booleans would be read as rows 0 and 1, and leave the rows that they mark unconstrained.
    const nb::object plain = nb::hasattr(item, "item") ? item.attr("item")() : nb::borrow(item);
    if (PyBool_Check(plain.ptr())) throw nb::type_error("rows must be indices, not booleans");
    const Py_ssize_t index = PyNumber_AsSsize_t(plain.ptr(), nullptr);
    if (PyErr_Occurred() != nullptr) throw nb::python_error();
    if (index < 0 || std::cmp_greater_equal(index, count)) {
      throw Error(ErrorCode::kInvalid, "there is no row " + std::to_string(index) + " among " +
                                           std::to_string(count) + " rows of logits");
    }
    indices.push_back(static_cast<std::int32_t>(index));
  }
  return indices;
}

void apply_on_cpu(const Rows& logits, nb::handle mask, nb::handle rows) {
  const std::optional<kernels::LogitType> type = logit_type(logits);
  const Rows masks = mask_rows(mask, Access::kRead);
  check_fit(masks, logits);
  kernels::ApplyJob job = job_for(logits, type.value_or(kernels::LogitType{}), masks);
  std::vector<std::int32_t> indices;
  if (!rows.is_none()) {
    indices = row_indices(rows, logits.count());
    job.rows = {static_cast<int>(indices.size()), indices.data()};
  }
  if (type) {
    kernels::cpu_kernels()->apply(job);
    return;
  }
  for (int item = 0; item < job.rows.count; ++item) {
    kernels::apply_one_by_one(logits.row<double>(job.rows[item]),
                              masks.row<const MaskWord>(job.rows[item]),
                              -std::numeric_limits<double>::infinity());
  }
}

// What torch copies to the device here is freed in the order of the stream, after the kernel has
// read it.
void apply_on_cuda(nb::handle tensor, const Rows& logits, nb::handle mask, nb::handle rows) {
  void* const stream = stream_of(tensor);
  const auto to_device = [&](nb::handle values) { return cuda_helper("beside")(tensor, values); };
  const Rows masks = mask_rows(to_device(mask), Access::kRead, logits.cuda_device());
  check_fit(masks, logits);
  kernels::ApplyJob job = job_for(logits, *logit_type(logits), masks);

  std::optional<Rows> indices;
  if (!rows.is_none()) {
    nb::object listed = nb::borrow(rows);
    // Checking indices that are on the device already would mean waiting for it.
    if (!nb::cast<bool>(cuda_helper("is_gpu_tensor")(rows))) {
      listed =
          nb::module_::import_("numpy").attr("array")(row_indices(rows, logits.count()), "int32");
    }
    indices.emplace(to_device(listed), "rows", Access::kRead);
    if (!indices->is_vector() || indices->dtype() != nb::dtype<std::int32_t>()) {
      throw nb::type_error("rows on a GPU must be a vector of int32");
    }
    job.rows = {static_cast<int>(indices->width()),
                static_cast<const std::int32_t*>(indices->data())};
  }

  kernels::cuda_kernels(*logits.cuda_device(), stream)->apply(job);
}

std::span<MaskWord> mask_matrix(const Rows& rows, std::size_t count) {
  if (rows.is_vector() || rows.count() != count) {
    throw Error(ErrorCode::kInvalid,
                "the masks must be a matrix of " + std::to_string(count) + " rows");
  }
  MaskWord* const first = rows.row<MaskWord>(0).data();
  if (count > 1 && rows.row<MaskWord>(1).data() != first + rows.width())
    throw Error(ErrorCode::kInvalid, "the masks must be contiguous");
  return {first, count * rows.width()};
}

}  // namespace

void import_numpy() {
  if (PyArray_ImportNumPyAPI() < 0) throw nb::python_error();
}

void fill_mask(GuardedMatcher& matcher, nb::handle mask) {
  // Exporting an array costs a good part of a whole step, so read the usual kind's fields directly.
  if (PyArray_CheckExact(mask.ptr())) {
    auto* const array = reinterpret_cast<PyArrayObject*>(mask.ptr());
    if (PyArray_TYPE(array) == NPY_INT32 && PyArray_NDIM(array) == 1 && PyArray_ISCARRAY(array)) {
      matcher->fill_mask({static_cast<MaskWord*>(PyArray_DATA(array)),
                          static_cast<std::size_t>(PyArray_DIM(array, 0))});
      return;
    }
  }
  const Rows rows = mask_rows(mask, Access::kWrite);
  if (rows.count() != 1) throw Error(ErrorCode::kInvalid, "the mask must be one row");
  matcher->fill_mask(rows.row<MaskWord>(0));
}

std::size_t fill_draft_masks(GuardedMatcher& matcher, std::span<const TokenId> draft,
                             nb::handle masks) {
  const Rows rows = mask_rows(masks, Access::kWrite);
  return matcher->fill_draft_masks(draft, mask_matrix(rows, draft.size() + 1));
}

void fill_masks(const BatchFiller& filler, const nb::iterable& matchers, nb::handle masks) {
  const Rows rows = mask_rows(masks, Access::kWrite);
  const nb::tuple objects(matchers);  // Another thread may change a list meanwhile.
  const std::span words = mask_matrix(rows, objects.size());
  const MatcherLoan loan(objects);
  const nb::gil_scoped_release released;
  filler.fill_masks(loan.matchers(), words);
}

void apply_masks(nb::handle logits, nb::handle masks, nb::handle rows) {
  const Rows values(logits, "the logits", Access::kWrite);
  if (values.cuda_device()) {
    apply_on_cuda(logits, values, masks, rows);
  } else {
    apply_on_cpu(values, masks, rows);
  }
}

}  // namespace maskwright::python
