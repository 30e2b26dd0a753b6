#include "python/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <nanobind/ndarray.h>
#include <numpy/ndarrayobject.h>

#include <bit>
#include <string>

#include "kernels/cpu_kernels.h"
#include "maskwright/apply_mask.h"
#include "maskwright/error.h"

namespace maskwright::python {
namespace {

namespace nb = nanobind;

enum class Access : std::uint8_t { kRead, kWrite };

// A matrix in host memory whose rows are each contiguous. A vector counts as one row.
class Rows {
 public:
  Rows(nb::handle object, const std::string& name, Access access) {
    if (!nb::try_cast(object, array_, /*convert=*/false) || !array_.is_valid()) {
      throw nb::type_error((name + " must be a NumPy array or a tensor of numbers").c_str());
    }
    if (array_.device_type() != nb::device::cpu::value &&
        array_.device_type() != nb::device::cuda_host::value) {
      throw ConstraintError(ErrorCode::kUnsupported, "", name + " must be in CPU memory");
    }
    const auto require = [&](bool holds, const char* property) {
      if (!holds) throw Error(ErrorCode::kInvalid, name + " must " + property);
    };
    require(array_.ndim() == 1 || array_.ndim() == 2, "have one or two dimensions");
    require(array_.size() == 0 || width() == 1 || array_.stride(array_.ndim() - 1) == 1,
            "have contiguous rows");
    require(std::bit_cast<std::uintptr_t>(array_.data()) % array_.itemsize() == 0, "be aligned");
    if (nb::ndarray<> writable; access == Access::kWrite) {
      require(nb::try_cast(object, writable, /*convert=*/false), "be writable");
    }
  }

  bool is_vector() const { return array_.ndim() == 1; }
  std::size_t count() const { return is_vector() ? 1 : array_.shape(0); }
  std::size_t width() const { return array_.shape(array_.ndim() - 1); }
  nb::dlpack::dtype dtype() const { return array_.dtype(); }

  // Every index of a vector gives its one row.
  template <typename Element>
  std::span<Element> row(std::size_t index) const {
    auto* const first = static_cast<Element*>(const_cast<void*>(array_.data()));
    return {first + (is_vector() ? 0 : static_cast<std::int64_t>(index) * array_.stride(0)),
            width()};
  }

 private:
  nb::ndarray<nb::ro> array_;
};

Rows mask_rows(nb::handle object, Access access) {
  Rows rows(object, "the mask", access);
  if (rows.dtype() != nb::dtype<std::int32_t>() && rows.dtype() != nb::dtype<std::uint32_t>()) {
    throw nb::type_error("the mask's dtype must be int32");
  }
  return rows;
}

bool is_sixteen_bit_float(nb::dlpack::dtype dtype) {
  const auto code = static_cast<nb::dlpack::dtype_code>(dtype.code);
  return dtype.bits == 16 &&
         (code == nb::dlpack::dtype_code::Float || code == nb::dlpack::dtype_code::Bfloat);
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

void fill_masks(const BatchFiller& filler, const nb::iterable& matchers, nb::handle masks) {
  const Rows rows = mask_rows(masks, Access::kWrite);
  const nb::tuple objects(matchers);  // Another thread may change a list meanwhile.
  if (rows.is_vector() || rows.count() != objects.size()) {
    throw Error(ErrorCode::kInvalid,
                "the masks must be a matrix of " + std::to_string(objects.size()) + " rows");
  }
  MaskWord* const first = rows.row<MaskWord>(0).data();
  if (rows.count() > 1 && rows.row<MaskWord>(1).data() != first + rows.width())
    throw Error(ErrorCode::kInvalid, "the masks must be contiguous");

  const MatcherLoan loan(objects);
  const nb::gil_scoped_release released;
  filler.fill_masks(loan.matchers(), {first, rows.count() * rows.width()});
}

void apply_masks(nb::handle logits, nb::handle masks) {
  const Rows values(logits, "the logits", Access::kWrite);
  const bool is_float32 = values.dtype() == nb::dtype<float>();
  if (is_sixteen_bit_float(values.dtype())) {
    throw ConstraintError(ErrorCode::kUnsupported, "", "16-bit logits are not supported");
  }
  if (!is_float32 && values.dtype() != nb::dtype<double>()) {
    throw nb::type_error("the logits' dtype must be float32 or float64");
  }

  const Rows words = mask_rows(masks, Access::kRead);
  if (!words.is_vector() && words.count() != values.count()) {
    throw Error(ErrorCode::kInvalid, "there are " + std::to_string(words.count()) + " masks for " +
                                         std::to_string(values.count()) + " rows of logits");
  }
  // Such a mask is for a larger vocabulary, and might allow none of these logits.
  if (words.width() * kernels::kWordBits >= values.width() + kernels::kWordBits) {
    throw Error(ErrorCode::kInvalid, "a mask of " + std::to_string(words.width()) +
                                         " words is too long for " +
                                         std::to_string(values.width()) + " logits");
  }

  for (std::size_t row = 0; row < values.count(); ++row) {
    const std::span mask = words.row<const MaskWord>(row);
    if (is_float32) {
      apply_mask(values.row<float>(row), mask);
    } else {
      kernels::apply_mask_reference(values.row<double>(row), mask);
    }
  }
}

}  // namespace maskwright::python
